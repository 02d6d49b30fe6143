import { randomUUID } from 'node:crypto';
import { access, constants, mkdir, open, rename, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { messageOf, PcloudError } from '../../model/errors.ts';
import { keyFolder } from '../../store/folders.ts';
import type { Job } from '../job.ts';

const ageHeader = 'age-encryption.org/v1\n';

export interface OutputFile {
  /** The file takes its name only once `fill` has finished with the draft. */
  write(fill: (draft: string) => Promise<void>): Promise<void>;
}

/** Checks that a backup can be written at `file`, where it replaces nothing but another age file. */
export async function claimOutput(job: Job, file: string): Promise<OutputFile> {
  const folder = dirname(file);
  const explained = (error: unknown): never => {
    if (!(error as NodeJS.ErrnoException).syscall) throw error;
    const hint = 'Check that the folder exists, that you may write there, and that it has room.';
    throw new PcloudError('invalid-input', `cannot write ${file}: ${messageOf(error)}`, hint);
  };
  // A missing folder of the user's may be a disk that is not mounted.
  if (file.startsWith(keyFolder(''))) await mkdir(folder, { recursive: true, mode: 0o700 });
  await access(folder, constants.W_OK).catch(explained);
  const start = await startOf(file).catch(explained);
  if (start && start !== ageHeader) {
    throw new PcloudError('already-exists', `${file} exists and is not a backup`, 'Choose another name.');
  }
  const draft = join(folder, `.${basename(file)}.${randomUUID().slice(0, 8)}.partial`);
  job.defer(() => rm(draft, { force: true }));
  return {
    write: (fill) =>
      fill(draft)
        .then(() => rename(draft, file))
        .catch(explained),
  };
}

async function startOf(file: string): Promise<string> {
  const handle = await open(file).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOENT') throw error;
  });
  if (!handle) return '';
  const { buffer, bytesRead } = await handle
    .read(Buffer.alloc(ageHeader.length))
    .finally(() => handle.close());
  return buffer.toString('utf8', 0, bytesRead);
}
