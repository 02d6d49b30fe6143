import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, realpath, rename, rm, symlink, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { messageOf, PcloudError } from '../model/errors.ts';
import { ageIdentitiesIn, type PlatformKeys } from '../model/keys.ts';
import { keyFolder } from './folders.ts';

const fileNames = {
  sshPrivate: 'operator_key',
  sshPublic: 'operator_key.pub',
  /** These two hold one identity a line: the newest, then the retired ones. */
  age: 'operator.agekey',
  recovery: 'recovery.agekey',
  hostKey: 'host_key.pub',
  knownHosts: 'known_hosts',
  /** The public half of a colleague's key that only an agent holds. */
  agentKey: 'agent_key.pub',
  /** Only until the cluster and the repo hold them. */
  platform: 'platform-keys.json',
};

export type KeyFile = keyof typeof fileNames;

type KeyContent = string | { linkTo: string };

/** `private` is left out when only an agent holds it. */
export interface StoredSshKey {
  public: string;
  private?: KeyContent;
}

/** An operator's keys for one cluster, in a folder that only they can read. */
export class Keyring {
  readonly folder: string;
  /** Identities that open secrets for the length of one command, and are never saved. */
  borrowed: string[] = [];

  /** By the cluster's ID, or a folder that is on its way to another machine. */
  constructor(place: string | { folder: string }) {
    this.folder = typeof place === 'string' ? keyFolder(place) : place.folder;
  }

  path(file: KeyFile): string {
    return join(this.folder, fileNames[file]);
  }

  has(file: KeyFile): boolean {
    return existsSync(this.path(file));
  }

  /** Of an age key file, the newest identity. */
  async read(file: KeyFile): Promise<string> {
    const text = await this.text(file);
    return file === 'age' || file === 'recovery' ? (ageIdentitiesIn(text)[0] ?? text) : text;
  }

  /** Newest first. Open things with all of them: a rotation saves its key before anything is encrypted to it. */
  async identities(file: 'age' | 'recovery'): Promise<string[]> {
    return [...ageIdentitiesIn(await this.text(file)), ...this.borrowed];
  }

  async platformKeys(): Promise<PlatformKeys> {
    return JSON.parse(await this.read('platform')) as PlatformKeys;
  }

  /** All files appear at once or not at all, and never over a folder that holds keys. */
  async create(files: Partial<Record<KeyFile, KeyContent>>): Promise<void> {
    await mkdir(dirname(this.folder), { recursive: true, mode: 0o700 });
    const scratch = await mkdtemp(`${this.folder}.partial-`);
    try {
      for (const [file, content] of Object.entries(files))
        await writeKey(join(scratch, fileNames[file as KeyFile]), content);
      await rename(scratch, this.folder);
    } finally {
      await rm(scratch, { recursive: true, force: true });
    }
  }

  write(file: 'hostKey' | 'knownHosts' | 'agentKey', content: string): Promise<void> {
    return this.replace(file, content);
  }

  /** Puts these first, and loses none that were there. */
  async addIdentities(file: 'age' | 'recovery', identities: string[]): Promise<void> {
    const held = this.has(file) ? ageIdentitiesIn(await this.text(file)) : [];
    await this.replace(file, [...new Set([...identities, ...held])].join('\n'));
  }

  /** At every moment the folder holds a whole key, the old or the new. A file that was linked to is left alone. */
  async replaceSshKey(key: StoredSshKey): Promise<void> {
    if (key.private && !(await this.isOwnFile(key.private))) await this.replace('sshPrivate', key.private);
    await this.replace('sshPublic', key.public);
    if (!key.private) await this.forget('sshPrivate');
  }

  forget(file: 'platform' | 'sshPrivate'): Promise<void> {
    return rm(this.path(file), { force: true });
  }

  /** A link to the file that it replaces would destroy the key. */
  private async isOwnFile(content: KeyContent): Promise<boolean> {
    if (typeof content === 'string' || !this.has('sshPrivate')) return false;
    return (await realpath(content.linkTo)) === (await realpath(this.path('sshPrivate')));
  }

  private async text(file: KeyFile): Promise<string> {
    try {
      return (await readFile(this.path(file), 'utf8')).trim();
    } catch (error) {
      throw new PcloudError(
        'missing-keys',
        `this machine lacks a key of the cluster: ${messageOf(error)}`,
        file === 'recovery'
          ? 'The recovery key is on the machine that made it, and wherever you stored it.'
          : `Run \`pcloud connect FOLDER\` with a folder from \`pcloud keys add\`, or with your backup of ${this.folder}.`,
      );
    }
  }

  private async replace(file: KeyFile, content: KeyContent): Promise<void> {
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
    const scratch = `${this.path(file)}.${randomUUID()}`;
    await writeKey(scratch, content);
    await rename(scratch, this.path(file));
  }
}

function writeKey(path: string, content: KeyContent): Promise<void> {
  if (typeof content !== 'string') return symlink(resolve(content.linkTo), path);
  return writeFile(path, `${content.trim()}\n`, { mode: 0o600, flush: true });
}
