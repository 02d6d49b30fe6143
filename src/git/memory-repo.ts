import { posix } from 'node:path';
import type { PromiseFsClient } from 'isomorphic-git';

/** The arguments that tell isomorphic-git where the objects are. */
export interface MemoryRepo {
  fs: PromiseFsClient;
  gitdir: string;
  cache: object;
  files: Map<string, Uint8Array>;
}

/** A git folder held in memory, out of reach of whatever happens to the cache on disk during a command. */
export function memoryRepo(): MemoryRepo {
  const gitdir = '/repo';
  const files = new Map<string, Uint8Array>();
  // Made once: isomorphic-git looks for a loose file before every packed object, and stack traces are slow.
  const absent = Object.assign(new Error('no such file'), { code: 'ENOENT' });
  const missing = (): Promise<never> => Promise.reject(absent);
  const promises = {
    readFile: (path: string) => (files.has(path) ? Promise.resolve(files.get(path)) : missing()),
    writeFile: (path: string, content: Uint8Array) => Promise.resolve(void files.set(path, content)),
    readdir: (folder: string) =>
      Promise.resolve(
        [...files.keys()]
          .filter((path) => posix.dirname(path) === folder)
          .map((path) => posix.basename(path)),
      ),
    stat: (path: string) =>
      path === gitdir || files.has(path)
        ? Promise.resolve({ isDirectory: () => path === gitdir, isFile: () => path !== gitdir })
        : missing(),
    lstat: missing,
    unlink: missing,
    mkdir: missing,
    rmdir: missing,
    readlink: missing,
    symlink: missing,
  };
  return { fs: { promises }, gitdir, cache: {}, files };
}
