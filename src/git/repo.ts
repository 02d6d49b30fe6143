import { createHash } from 'node:crypto';
import { join } from 'node:path';
import packageJson from '../../package.json' with { type: 'json' };
import { hasCode, PcloudError } from '../model/errors.ts';
import type { CommitInfo, RepoFiles } from '../model/repo-files.ts';
import { Queue } from '../soft-serve/queue.ts';
import { requirePrivateRepo } from '../soft-serve/repos.ts';
import { withRetries } from '../soft-serve/retry.ts';
import { buildCommit, type BuiltCommit, type NewCommit } from './build-commit.ts';
import { commitFiles, noFiles } from './commit-files.ts';
import { FolderMemo } from './folder-memo.ts';
import { ancestry, descendsFrom, firstParentLog, type LogQuery } from './history.ts';
import { ObjectStore } from './object-store.ts';
import { Exchange, lostRace, type Remote } from './protocol.ts';
import { differingFiles, entryAt } from './trees.ts';

export interface CommitRequest extends NewCommit {
  /** Called as soon as the branch has moved, which is a little before the server has finished. */
  onAccepted?: (commit: string) => void;
}

/** One branch of one repo on the git server. */
export class Repo {
  readonly #remote: Remote;
  readonly #store: Promise<ObjectStore>;
  // Each transfer starts from what the one before it left in the store.
  readonly #transfers = new Queue();
  readonly #cache: string;
  readonly #memos = new Map<string, FolderMemo>();

  /** Repos may share a `cacheFolder`. */
  constructor({ cacheFolder, ...remote }: Remote & { cacheFolder: string }) {
    this.#remote = remote;
    const key = createHash('sha256').update(`${remote.name}\n${remote.branch}`).digest('hex');
    this.#cache = join(cacheFolder, key.slice(0, 32));
    this.#store = ObjectStore.open(this.#cache);
  }

  async fetch(): Promise<RepoFiles> {
    const head = await this.#transfers.run(() =>
      withRetries(this.#remote.connection, () => this.#download()),
    );
    return head ? this.at(head) : noFiles;
  }

  /** What this machine holds of the branch, whatever the server has. */
  cached(): Promise<ObjectStore> {
    return this.#store;
  }

  /** The newest commit that this machine has seen, for when the server is down. */
  async lastFetched(): Promise<RepoFiles> {
    const { tip } = await this.#store;
    return tip ? this.at(tip) : noFiles;
  }

  at(commit: string): RepoFiles {
    return commitFiles(
      commit,
      () => this.#storeWith(commit),
      (folder) => this.#memoOf(folder),
    );
  }

  /** Pushes one commit on top of `base` and returns its ID, or `base` if the edits change nothing. */
  async commit(request: CommitRequest): Promise<string> {
    const { base, onAccepted } = request;
    const store = await (base ? this.#storeWith(base) : this.#store);
    return this.#transfers.run(async () => {
      const built = await buildCommit(store, request);
      const id = built?.id ?? base!;
      const exchange = built && (await this.#push(base, built));
      onAccepted?.(id);
      if (exchange) await Promise.all([store.addPack(base, id, built.pack), exchange.finished()]);
      return id;
    });
  }

  /** A commit contains itself. One that is not on the branch contains nothing. */
  async contains(descendant: string, ancestor: string): Promise<boolean> {
    return descendant === ancestor || descendsFrom(await this.#storeWith(descendant), descendant, ancestor);
  }

  /** Newest first, following first parents. */
  async log(query: LogQuery): Promise<CommitInfo[]> {
    return firstParentLog(await this.#storeWith(query.from), query);
  }

  /** With no `from`, every file of `to`. */
  async changedPaths(from: string | undefined, to: string): Promise<string[]> {
    const before = from ? await entryAt(await this.#storeWith(from), from, '') : undefined;
    const store = await this.#storeWith(to);
    return differingFiles(store, '', before, await entryAt(store, to, ''));
  }

  /** The one commit of the branch whose ID starts with `prefix`. */
  async resolve(prefix: string): Promise<string> {
    const hint = 'Give at least 4 characters of an ID that `pcloud history` shows.';
    if (!/^[0-9a-f]{4,40}$/i.test(prefix)) {
      throw new PcloudError('invalid-input', `"${prefix}" is not a commit ID`, hint);
    }
    const { head } = await this.fetch();
    const matches = [];
    for await (const id of head ? ancestry(await this.#store, head) : []) {
      if (id.startsWith(prefix.toLowerCase())) matches.push(id);
    }
    const [match, ...others] = matches;
    if (!match) throw new PcloudError('not-found', `${this.#remote.name} has no commit ${prefix}`, hint);
    if (others.length === 0) return match;
    throw new PcloudError(
      'invalid-input',
      `${prefix} fits ${matches.length} commits`,
      'Give more of the ID.',
    );
  }

  #memoOf(folder: string): FolderMemo {
    // Another release may read the same files differently.
    const file = `${this.#cache}-${encodeURIComponent(folder)}-${packageJson.version}.json`;
    if (!this.#memos.has(folder)) this.#memos.set(folder, new FolderMemo(file));
    return this.#memos.get(folder)!;
  }

  async #storeWith(commit: string): Promise<ObjectStore> {
    const store = await this.#store;
    if (!(await store.findCommit(commit))) await this.fetch();
    return store;
  }

  async #download(): Promise<string | undefined> {
    const [exchange, store] = await Promise.all([Exchange.open(this.#remote, 'read'), this.#store]);
    const { head } = exchange;
    const isCurrent = head === store.tip ? !store.isFragmented : head && (await store.findCommit(head));
    if (!head || isCurrent) {
      exchange.decline();
      return head;
    }
    const from = store.downloadFrom;
    await store.addPack(from, head, await exchange.download(head, from));
    return head;
  }

  /** Returns the exchange that moved the branch, or nothing if an attempt that was cut off turns out to have. */
  #push(base: string | undefined, { id, pack }: BuiltCommit): Promise<Exchange | undefined> {
    const { connection, name } = this.#remote;
    let uploads = 0;
    return withRetries(connection, async () => {
      const mayHaveLanded = uploads > 0;
      try {
        if (!base) await requirePrivateRepo(connection, name);
        const exchange = await Exchange.open(this.#remote, 'write');
        if (exchange.head !== base) {
          exchange.decline();
          throw lostRace(this.#remote);
        }
        uploads++;
        await exchange.upload(id, pack);
        return exchange;
      } catch (error) {
        if (mayHaveLanded && hasCode(error, 'lost-race')) {
          const head = await this.#download();
          if (head && (await descendsFrom(await this.#store, head, id))) return undefined;
        }
        throw error;
      }
    });
  }
}
