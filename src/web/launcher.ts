import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Job } from '../workflows/job.ts';

/** A private file that leads to the link. A browser is given this, since anyone can read its command line. */
export async function writeLauncher(job: Job, link: string): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), 'pcloud-ui-'));
  job.defer(() => rm(folder, { recursive: true, force: true }));
  const file = join(folder, 'open.html');
  const page = `<!doctype html><title>pcloud</title><meta http-equiv="refresh" content="0;url=${link}">\n`;
  await writeFile(file, page, { mode: 0o600 });
  return pathToFileURL(file).href;
}
