import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Job } from '../job.ts';

/** A folder that goes with the job. */
export async function scratchFolder(job: Job): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), 'pcloud-'));
  job.defer(() => rm(folder, { recursive: true, force: true }));
  return folder;
}
