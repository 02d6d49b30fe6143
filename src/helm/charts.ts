import { mkdir, mkdtemp, readdir, rename, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { toYaml } from '../formats/yaml.ts';
import { runHelm } from './run-helm.ts';

export interface RemoteChart {
  /** An `https://` chart repository, or the `oci://` path above the chart. Left out if `name` says it all. */
  repository?: string;
  name: string;
  /** The newest if left out. */
  version?: string;
}

export interface ChartRendering {
  name: string;
  namespace: string;
  /** A packaged chart or a chart's folder. */
  chartFile: string;
  values: object;
  kubeVersion?: string;
  apiVersions?: string[];
  signal?: AbortSignal;
}

/** Returns the path of the packaged chart in `folder`. */
export function pullChart(chart: RemoteChart, folder: string, signal?: AbortSignal): Promise<string> {
  const { repository, name, version } = chart;
  const source = repository?.startsWith('oci://')
    ? ['--', `${repository.replace(/\/$/, '')}/${name}`]
    : [...(repository ? [`--repo=${repository}`] : []), '--', name];
  return produceFile(folder, (scratch) =>
    runHelm({
      action: `download the chart ${name}${version ? ` ${version}` : ''}${repository ? ` from ${repository}` : ''}`,
      hint: 'Check the name, the version and your network, or supply the chart from a local folder.',
      args: ['pull', `--destination=${scratch}`, ...(version ? [`--version=${version}`] : []), ...source],
      signal,
    }),
  );
}

/** Returns the path of the packaged chart in the folder `destination`. */
export function packageChart(folder: string, destination: string, signal?: AbortSignal): Promise<string> {
  return produceFile(destination, (scratch) =>
    runHelm({
      action: `package the chart in ${folder}`,
      hint: 'Correct the chart; `helm lint` shows more.',
      args: ['package', `--destination=${scratch}`, resolve(folder)],
      signal,
    }),
  );
}

/** The chart's manifests, CRDs included, as YAML. Needs no cluster. */
export function templateChart(rendering: ChartRendering): Promise<string> {
  const { name, namespace, chartFile, values, kubeVersion, apiVersions = [], signal } = rendering;
  return runHelm({
    action: `render the chart for ${name}`,
    hint: 'Correct the values or the chart.',
    args: [
      'template',
      `--namespace=${namespace}`,
      '--values=-',
      '--include-crds',
      ...(kubeVersion ? [`--kube-version=${kubeVersion}`] : []),
      ...apiVersions.map((version) => `--api-versions=${version}`),
      '--',
      name,
      resolve(chartFile),
    ],
    input: toYaml(values),
    signal,
  });
}

/** `folder` may be a shared cache, so the file appears there whole or not at all. */
async function produceFile(folder: string, write: (scratch: string) => Promise<unknown>): Promise<string> {
  await mkdir(folder, { recursive: true });
  const scratch = await mkdtemp(join(folder, '.partial-'));
  try {
    await write(scratch);
    const file = (await readdir(scratch))[0]!;
    await rename(join(scratch, file), join(folder, file));
    return join(folder, file);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
