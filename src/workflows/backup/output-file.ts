import { randomUUID } from 'node:crypto';
import { access, constants, mkdir, rename, rm, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { hasCode, messageOf, PcloudError } from '../../model/errors.ts';
import { keyFolder } from '../../store/folders.ts';
import type { Job } from '../job.ts';
import { readArchive } from './archive.ts';
import { localKeys } from './local-keys.ts';

export interface OutputFile {
  /** The file takes its name only once `fill` has finished with the draft. */
  write(fill: (draft: string) => Promise<void>): Promise<void>;
}

/** Checks that a backup can be written at `file`, where it replaces nothing but one of the same cluster. */
export async function claimOutput(job: Job, file: string, clusterId: string): Promise<OutputFile> {
  const folder = dirname(file);
  const explained = (error: unknown): never => {
    if (!(error as NodeJS.ErrnoException).syscall) throw error;
    const hint = 'Check that the folder exists, that you may write there, and that it has room.';
    throw new PcloudError('invalid-input', `cannot write ${file}: ${messageOf(error)}`, hint);
  };
  // A missing folder of the user's may be a disk that is not mounted.
  if (file.startsWith(keyFolder(''))) await mkdir(folder, { recursive: true, mode: 0o700 });
  await access(folder, constants.W_OK).catch(explained);
  await checkReplaceable(job, file, clusterId).catch(explained);
  const draft = join(folder, `.${basename(file)}.${randomUUID().slice(0, 8)}.partial`);
  job.defer(() => rm(draft, { force: true }));
  return {
    write: (fill) =>
      fill(draft)
        .then(() => rename(draft, file))
        .catch(explained),
  };
}

/** It may be all that is left of a lost cluster, whose successor has the same name and the same nightly job. */
async function checkReplaceable({ signal }: Job, file: string, clusterId: string): Promise<void> {
  const present = await stat(file).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOENT') throw error;
  });
  if (!present || (present.isFile() && present.size === 0)) return;
  const earlier =
    present.isFile() &&
    (await readArchive(file, await localKeys(), { signal }).catch((error: unknown) => {
      if (!hasCode(error, 'invalid-input', 'missing-keys', 'newer-format')) throw error;
    }));
  if (earlier && earlier.cluster.id === clusterId) return;
  throw new PcloudError(
    'already-exists',
    earlier
      ? `${file} is a backup of another cluster, ${earlier.cluster.name} (${earlier.cluster.id})`
      : `${file} exists and is not a backup that this machine can read`,
    'Choose another name, or move that file away.',
  );
}
