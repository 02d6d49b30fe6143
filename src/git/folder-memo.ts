import { mkdir, readFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { TreeEntry } from 'isomorphic-git';
import writeFileAtomic from 'write-file-atomic';

/**
 * What earlier commands worked out from each folder of a list. A folder's ID changes with any byte in it, so an
 * answer cannot go stale, and one in a thousand costs no more than one in ten.
 */
export class FolderMemo {
  #known: Promise<Record<string, unknown>> | undefined;

  constructor(private readonly file: string) {}

  async summarise<T>(
    folders: TreeEntry[],
    summarise: (name: string) => Promise<T | undefined>,
  ): Promise<Map<string, T>> {
    const known = await (this.#known ??= this.#load());
    const keyOf = ({ oid, path }: TreeEntry): string => `${oid}/${path}`;
    let hasLearnt = false;
    for (const folder of folders) {
      if (known[keyOf(folder)] !== undefined) continue;
      known[keyOf(folder)] = await summarise(folder.path);
      hasLearnt ||= known[keyOf(folder)] !== undefined;
    }
    const answered = folders.filter((folder) => known[keyOf(folder)] !== undefined);
    if (hasLearnt) await this.#save(Object.fromEntries(answered.map(keyOf).map((key) => [key, known[key]])));
    return new Map(answered.map((folder) => [folder.path, known[keyOf(folder)] as T]));
  }

  // A missing, damaged or read-only cache only costs time.
  #load(): Promise<Record<string, unknown>> {
    return readFile(this.file, 'utf8')
      .then((text) => ({ ...(JSON.parse(text) as object) }))
      .catch(() => ({}));
  }

  #save(answers: object): Promise<void> {
    return mkdir(dirname(this.file), { recursive: true, mode: 0o700 })
      .then(() => writeFileAtomic(this.file, JSON.stringify(answers), { mode: 0o600, fsync: false }))
      .catch(() => {});
  }
}
