import { isDeepStrictEqual } from 'node:util';
import { PcloudError } from '../model/errors.ts';
import type { SecretManifest } from '../model/objects.ts';
import type { CommitAction, PlannedFile } from './plan.ts';
import type { RepoView } from './repo-view.ts';

/** The next commit of a repo. Reads see earlier writes, and a write that changes nothing is dropped. */
export class Draft {
  private readonly edits = new Map<string, PlannedFile>();

  constructor(readonly repo: RepoView) {}

  async read(path: string): Promise<Buffer | undefined> {
    const edit = this.edits.get(path);
    if (edit === undefined) return this.repo.files.read(path);
    return edit !== null && 'content' in edit ? edit.content : undefined;
  }

  async readText(path: string): Promise<string | undefined> {
    return (await this.read(path))?.toString();
  }

  async exists(path: string): Promise<boolean> {
    const edit = this.edits.get(path);
    return edit === undefined ? (await this.repo.files.read(path)) !== undefined : edit !== null;
  }

  editedPaths(): string[] {
    return [...this.edits.keys()];
  }

  async filesUnder(folder: string): Promise<string[]> {
    const edited = this.editedPaths().filter((path) => path.startsWith(`${folder}/`));
    const paths = new Set([...(await this.repo.files.filesUnder(folder)), ...edited]);
    return [...paths].filter((path) => this.edits.get(path) !== null).sort();
  }

  async write(path: string, content: string | Buffer): Promise<void> {
    const bytes = Buffer.from(content);
    this.edit(path, { content: bytes }, (await this.repo.files.read(path))?.equals(bytes));
  }

  async remove(path: string): Promise<void> {
    this.edit(path, null, (await this.repo.files.read(path)) === undefined);
  }

  async readSecret(path: string): Promise<SecretManifest | undefined> {
    const edit = this.edits.get(path);
    if (edit && 'secret' in edit) return edit.secret;
    return (await this.open(path, await this.read(path)))?.secret;
  }

  /** Ciphertext differs on every encryption, so the file is kept unless its plaintext or readers change. */
  async writeSecret(path: string, secret: SecretManifest): Promise<void> {
    const { recipients } = this.repo;
    const committed = await this.open(path, await this.repo.files.read(path));
    const unchanged =
      isDeepStrictEqual(committed?.secret, secret) &&
      recipients.every((recipient) => committed?.recipients.includes(recipient));
    this.edit(path, { secret, recipients }, unchanged);
  }

  /** Encrypts a committed secret anew, unless it has exactly the readers that a new one would. */
  async resealSecret(path: string): Promise<void> {
    const { recipients } = this.repo;
    const committed = await this.open(path, await this.repo.files.read(path));
    if (committed && !isDeepStrictEqual(new Set(committed.recipients), new Set(recipients)))
      this.edit(path, { secret: committed.secret, recipients });
  }

  /** The commit, or none if nothing changed. */
  commit(message: string): CommitAction[] {
    if (this.edits.size === 0) return [];
    const { name, files } = this.repo;
    return [{ type: 'commit', repo: name, base: files.head, message, files: new Map(this.edits) }];
  }

  private edit(path: string, file: PlannedFile, unchanged = false): void {
    if (unchanged) this.edits.delete(path);
    else this.edits.set(path, file);
  }

  private async open(
    path: string,
    bytes: Buffer | undefined,
  ): Promise<Awaited<ReturnType<RepoView['openSecret']>> | undefined> {
    return bytes && inFile(this.repo.name, path, () => this.repo.openSecret(bytes.toString()));
  }
}

/** A file of a repo that cannot be read. The workflow adds the commit that last changed it. */
export class BrokenFileError extends PcloudError {
  constructor(
    readonly repo: string,
    readonly path: string,
    cause: Error,
  ) {
    super(
      'broken-repo',
      `cannot read ${path} in the repo ${repo}: ${cause.message}`,
      'Fix or revert it in a checkout from `pcloud clone`, push, and run the command again.',
      { cause },
    );
  }
}

/** Runs a reader of one file of a repo, and names that file if it fails. */
export async function inFile<T>(repo: string, path: string, read: () => T | Promise<T>): Promise<T> {
  try {
    return await read();
  } catch (error) {
    throw new BrokenFileError(repo, path, error as Error);
  }
}
