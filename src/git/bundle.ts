// Whole repos as files in git's bundle format (gitformat-bundle, v2), which `git clone` reads.
import { createHash } from 'node:crypto';
import { closeSync, openSync, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { withRetries } from '../soft-serve/retry.ts';
import { ObjectStore } from './object-store.ts';
import { Exchange, noCommit, type Remote } from './protocol.ts';

export interface BundledRepo {
  refs: Record<string, string>;
  defaultRef?: string;
  /** Of the file. A repo with no refs has no file. */
  sha256?: string;
}

export function saveBundle(remote: Remote, file: string): Promise<BundledRepo> {
  return withRetries(remote.connection, async () => {
    const exchange = await Exchange.open(remote, 'read');
    const { refs, defaultRef } = exchange;
    if (Object.keys(refs).length === 0) {
      exchange.decline();
      return { refs };
    }
    const named = Object.entries({ ...(defaultRef && { HEAD: refs[defaultRef] }), ...refs });
    const hash = createHash('sha256');
    const descriptor = openSync(file, 'w');
    // The SSH channel cannot be paused, so a write that did not block would let the pack pile up in memory.
    const write = (piece: Buffer | string): void => {
      hash.update(piece);
      writeFileSync(descriptor, piece);
    };
    try {
      write(`# v2 git bundle\n${named.map(([ref, id]) => `${id} ${ref}\n`).join('')}\n`);
      for await (const piece of exchange.downloadAll()) write(piece);
    } finally {
      closeSync(descriptor);
    }
    return { refs, defaultRef, sha256: hash.digest('hex') };
  });
}

export async function packOf(bundleFile: string): Promise<Buffer> {
  const bundle = await readFile(bundleFile);
  return bundle.subarray(bundle.indexOf('\n\n') + 2);
}

/** Leaves an index beside the file. */
export async function openBundle(bundleFile: string): Promise<ObjectStore> {
  const store = await ObjectStore.open(`${bundleFile}.objects`);
  if (!store.tip) await store.addPack(undefined, noCommit, await packOf(bundleFile));
  return store;
}

export function readRefs(remote: Remote): Promise<Record<string, string>> {
  return withRetries(remote.connection, async () => {
    const exchange = await Exchange.open(remote, 'read');
    exchange.decline();
    return exchange.refs;
  });
}

/** Moves each ref forward to its ID, unless it is there. The server refuses to move one back. */
export function pushRefs(remote: Remote, refs: Record<string, string>, pack: Buffer): Promise<void> {
  return withRetries(remote.connection, async () => {
    const exchange = await Exchange.open(remote, 'write');
    const due = Object.entries(refs).filter(([ref, id]) => exchange.refs[ref] !== id);
    if (due.length === 0) exchange.decline();
    else await exchange.uploadRefs(Object.fromEntries(due), pack);
    await exchange.finished();
  });
}
