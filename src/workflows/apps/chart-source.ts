import { createHash } from 'node:crypto';
import { existsSync, statSync } from 'node:fs';
import { readdir, readFile, writeFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { extract } from 'tar';
import { parse } from 'yaml';
import { updateYaml } from '../../formats/yaml.ts';
import { packageChart, pullChart, type RemoteChart } from '../../helm/charts.ts';
import { messageOf, PcloudError } from '../../model/errors.ts';
import { chartFileName } from '../../model/versions.ts';
import { outlineOf } from '../../plan/apps/chart-schema.ts';
import type { AppOrigin } from '../../plan/apps/record.ts';
import { chartFolder, chartSchemaFile, type AppSource } from '../../plan/apps/source.ts';
import type { Job } from '../job.ts';
import { scratchFolder } from './scratch.ts';
import type { LoadedSource } from './sources.ts';

interface ChartChoice {
  reference: string;
  version?: string;
}

export async function loadChart(job: Job, choice: ChartChoice): Promise<LoadedSource> {
  const file = await packagedChart(job, choice);
  const { folder, name, version } = await unpack(job, file, choice.reference);
  const digest = await digestOf(folder);
  const schemaPath = join(folder, 'values.schema.json');
  const schema = outlineOf(existsSync(schemaPath) ? await readFile(schemaPath, 'utf8') : '{}');
  const isRemote = !existsSync(choice.reference);
  const from = isRemote ? choice.reference.replace(ociTag, '') : asPath(choice.reference);

  async function sourceFor(app: string, present?: AppOrigin): Promise<AppSource> {
    if (present?.kind === 'chart' && present.name !== name) throw renamed(app, present.name, name);
    // Flux acts only on a new version, so other files under the same one get a version of their own.
    const isVariant = present?.version === version && present.digest !== digest;
    const packedAs = isVariant ? `${version}-r${digest.slice(0, 8)}` : version;
    const chart =
      present?.digest === digest ? present.chart : `${chartFolder(app)}/${chartFileName(name, packedAs)}`;
    const bytes = await readFile(isVariant ? await repack(job, folder, packedAs) : file);
    return {
      origin: { kind: 'chart', name, from, version, digest, chart },
      files: { [chartSchemaFile]: `${JSON.stringify(schema, null, 2)}\n` },
      packChart: () => Promise.resolve(bytes),
    };
  }
  return { name, sourceFor };
}

const ociTag = /(?<=^oci:\/\/.*\/[^/]*):([^/:]+)$/;

/** Recorded so that it cannot be taken for REPO/CHART. */
function asPath(path: string): string {
  return /^[./]/.test(path) ? path : `./${path}`;
}

async function packagedChart(job: Job, { reference, version }: ChartChoice): Promise<string> {
  if (!existsSync(reference))
    return pullChart(remoteChart(reference, version), await scratchFolder(job), job.signal);
  if (version !== undefined)
    throw new PcloudError(
      'invalid-input',
      `${reference} is on this machine, and has one version`,
      'Leave out --chart-version.',
    );
  return statSync(reference).isDirectory()
    ? packageChart(reference, await scratchFolder(job), job.signal)
    : reference;
}

function remoteChart(reference: string, version = ociTag.exec(reference)?.[1]): RemoteChart {
  if (/^\w+:\/\/([^/]*@|.*\?)/.test(reference)) {
    throw new PcloudError(
      'invalid-input',
      'the address of the chart holds a login or a query, which would reach git as plain text',
      'Log in with `helm repo add` or `helm registry login`, or download the chart and give the file.',
    );
  }
  if (/^https?:\/\/.*\.tgz$|^\w[\w.-]*\/[\w.-]+$(?<!\.tgz)/.test(reference))
    return { name: reference, version };
  const [, repository, name] = /^((?:https?|oci):\/\/.+)\/([^/]+)$/.exec(reference.replace(ociTag, '')) ?? [];
  if (repository && name) return { repository, name, version };
  throw new PcloudError(
    'not-found',
    `there is no chart at ${reference}`,
    'Give a folder, a .tgz file, https://REPO/CHART, oci://REGISTRY/PATH/CHART, or REPO/CHART after `helm repo add`.',
  );
}

async function unpack(
  job: Job,
  file: string,
  reference: string,
): Promise<{ folder: string; name: string; version: string }> {
  const folder = await scratchFolder(job);
  try {
    await extract({
      file,
      cwd: folder,
      strip: 1,
      filter: (_, entry) => 'type' in entry && entry.type === 'File',
    });
    const chart = parse(await readFile(join(folder, 'Chart.yaml'), 'utf8'), { schema: 'failsafe' }) as Record<
      string,
      string
    >;
    const { name = '', version = '' } = chart;
    if (![name, version].every((text) => /^\w[\w.+-]*$/.test(text)))
      throw new Error('its name or version is not valid');
    return { folder, name, version };
  } catch (error) {
    throw new PcloudError(
      'invalid-input',
      `${reference} is not a chart: ${messageOf(error)}`,
      'Give what `helm package` makes, or its folder.',
    );
  }
}

/** Of the files alone, because each packaging writes other times into the archive. */
async function digestOf(folder: string): Promise<string> {
  const entries = await readdir(folder, { recursive: true, withFileTypes: true });
  const paths = entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
  const hash = createHash('sha256');
  for (const path of paths.sort()) {
    const bytes = await readFile(path);
    hash.update(`${relative(folder, path)}\0${bytes.length}\0`).update(bytes);
  }
  return hash.digest('hex');
}

async function repack(job: Job, folder: string, version: string): Promise<string> {
  const path = join(folder, 'Chart.yaml');
  const text = await readFile(path, 'utf8');
  await writeFile(path, updateYaml(text, { ...(parse(text) as object), version }));
  return packageChart(folder, await scratchFolder(job), job.signal);
}

function renamed(app: string, before: string, after: string): PcloudError {
  return new PcloudError(
    'refused',
    `${app} runs the chart ${before}, and Flux would uninstall it to change to the chart ${after}`,
    'Install the other chart under another --name.',
  );
}
