import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { copyFile, mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { packageChart, pullChart } from '../../helm/charts.ts';
import { PcloudError } from '../../model/errors.ts';
import { chartFileName, upstreamCharts } from '../../model/versions.ts';
import { cacheFolder } from '../../store/folders.ts';
import { ownChartVersion, packOwnChart } from '../../store/own-charts.ts';
import { scratchFolder } from '../apps/scratch.ts';
import type { Job } from '../job.ts';

export interface PackagedChart {
  name: string;
  version: string;
  file: string;
  bytes: Buffer;
}

/** Each chart at its pinned version, or that in `versions`: from `chartsDir`, else from the cache, else downloaded. */
export async function gatherCharts(
  job: Job,
  names: string[],
  chartsDir?: string,
  versions: Record<string, string> = {},
): Promise<PackagedChart[]> {
  checkFolder(chartsDir);
  const scratch = await scratchFolder(job);
  const gather = async (name: string): Promise<PackagedChart> => {
    const upstream = upstreamCharts[name];
    const version = upstream ? (versions[name] ?? upstream.version) : ownChartVersion(name);
    const fileName = chartFileName(name, version);
    let file = upstream && (await findLocally(job, name, fileName, scratch, chartsDir));
    if (upstream) file ??= await pullChart({ name, ...upstream, version }, cacheFolder('charts'), job.signal);
    if (!file) await writeFile((file = join(scratch, fileName)), await packOwnChart(name));
    return { name, version, file, bytes: await readFile(file) };
  };
  return Promise.all(names.map(gather));
}

/** Copies to the cache those of these charts that `chartsDir` has, for a later command that is not given it. */
export async function cacheCharts(job: Job, names: string[], chartsDir?: string): Promise<void> {
  checkFolder(chartsDir);
  if (chartsDir === undefined || job.dryRun) return;
  const scratch = await scratchFolder(job);
  await mkdir(cacheFolder('charts'), { recursive: true });
  for (const name of names) {
    const fileName = chartFileName(name, upstreamCharts[name]!.version);
    const file = await findLocally(job, name, fileName, scratch, chartsDir);
    if (!file) continue;
    const partial = cacheFolder('charts', `.partial-${randomUUID()}`);
    await copyFile(file, partial);
    await rename(partial, cacheFolder('charts', fileName));
  }
}

function checkFolder(chartsDir?: string): void {
  if (chartsDir === undefined || existsSync(chartsDir)) return;
  throw new PcloudError(
    'invalid-input',
    `the charts folder ${chartsDir} does not exist`,
    'Check --charts-dir.',
  );
}

async function findLocally(
  job: Job,
  name: string,
  fileName: string,
  scratch: string,
  chartsDir?: string,
): Promise<string | undefined> {
  if (chartsDir && existsSync(join(chartsDir, fileName))) return join(chartsDir, fileName);
  if (chartsDir && existsSync(join(chartsDir, name, 'Chart.yaml'))) {
    const file = await packageChart(join(chartsDir, name), scratch, job.signal);
    if (basename(file) === fileName) return file;
    throw new PcloudError(
      'invalid-input',
      `${join(chartsDir, name)} holds ${basename(file, '.tgz')}, but pcloud needs ${basename(fileName, '.tgz')}`,
      'Put that version there, or take the folder out so that pcloud downloads it.',
    );
  }
  return [cacheFolder('charts', fileName)].find((path) => existsSync(path));
}
