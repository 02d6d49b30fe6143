import { createHash, randomUUID } from 'node:crypto';
import { mkdir, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

/** Every object that the commit `to` needs and the commit `from` lacks. */
export interface CachedPack {
  from: string;
  to: string;
  index: Buffer;
  pack: Buffer;
}

// A file is a checksum, `from`, `to`, the index's length, the index and the pack.
const [fromAt, toAt, lengthAt, indexAt] = [32, 52, 72, 76];

/**
 * Packs in numbered files, each of which is replaced whole and checked when read. A reader takes them for as
 * long as each follows on from the one before, so writers need no lock and damage only shortens the chain.
 */
export class PackCache {
  constructor(private readonly folder: string) {}

  async read(position: number): Promise<CachedPack | undefined> {
    const file = await readFile(this.#path(position)).catch(() => undefined);
    if (!file || !checksum(file.subarray(fromAt)).equals(file.subarray(0, fromAt))) return undefined;
    const packAt = indexAt + file.readUInt32BE(lengthAt);
    return {
      from: file.toString('hex', fromAt, toAt),
      to: file.toString('hex', toAt, lengthAt),
      index: file.subarray(indexAt, packAt),
      pack: file.subarray(packAt),
    };
  }

  async write(position: number, { from, to, index, pack }: CachedPack): Promise<void> {
    const length = Buffer.alloc(4);
    length.writeUInt32BE(index.length);
    const body = Buffer.concat([Buffer.from(from + to, 'hex'), length, index, pack]);
    const draft = join(this.folder, `${randomUUID()}.draft`);
    try {
      await mkdir(this.folder, { recursive: true, mode: 0o700 });
      await writeFile(draft, [checksum(body), body], { mode: 0o600 });
      await rename(draft, this.#path(position));
    } catch {
      // A full, read-only or vanished cache only costs the next command a download.
    }
  }

  /** Deletes all but the first `count` packs, and the drafts of writers that were killed. */
  async truncate(count: number): Promise<void> {
    const names = await readdir(this.folder).catch(() => []);
    const surplus = names.filter((name) => !(Number(/^(\d+)\.objects$/.exec(name)?.[1]) < count));
    await Promise.allSettled(surplus.map((name) => rm(join(this.folder, name), { recursive: true })));
  }

  #path(position: number): string {
    return join(this.folder, `${position}.objects`);
  }
}

function checksum(bytes: Buffer): Buffer {
  return createHash('sha256').update(bytes).digest();
}
