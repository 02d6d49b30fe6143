import { createReadStream } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { messageOf, PcloudError } from '../model/errors.ts';

const readAtMostBytes = 16 * 1024 * 1024;

/** Reads a file that the user named; `-` is standard input. It stops past every stated limit on size. */
export async function readNamedFile(path: string): Promise<Buffer> {
  try {
    // Read as a plain file, a pipe that is still empty would fail with EAGAIN.
    return await buffer(upToLimit(path === '-' ? process.stdin : createReadStream(path)));
  } catch (error) {
    throw new PcloudError('invalid-input', `cannot read ${path}: ${messageOf(error)}`, 'Check the path.');
  }
}

async function* upToLimit(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let size = 0;
  for await (const chunk of chunks) {
    yield chunk;
    if ((size += chunk.length) > readAtMostBytes) return;
  }
}

/** A path in a file starts at the file's folder, or at `~`. */
export function pathInFile(file: string, path: string): string {
  return resolve(dirname(file), path.replace(/^~(?=\/)/, homedir));
}
