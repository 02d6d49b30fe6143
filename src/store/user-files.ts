import { createReadStream } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { messageOf, PcloudError } from '../model/errors.ts';

const readAtMostBytes = 16 * 1024 * 1024;

/** Reads a file that the user named; `-` is standard input. It stops past every stated limit on size. */
export async function readNamedFile(path: string): Promise<Buffer> {
  try {
    return await buffer(createReadStream(path, { fd: path === '-' ? 0 : undefined, end: readAtMostBytes }));
  } catch (error) {
    throw new PcloudError('invalid-input', `cannot read ${path}: ${messageOf(error)}`, 'Check the path.');
  }
}

/** A path in a file starts at the file's folder, or at `~`. */
export function pathInFile(file: string, path: string): string {
  return resolve(dirname(file), path.replace(/^~(?=\/)/, homedir));
}
