import { delimiter, resolve } from 'node:path';
import { toYaml } from '../formats/yaml.ts';
import type { Kube } from '../kube/kube.ts';
import { findHelm } from './find-helm.ts';
import { recoverRelease, type ReleaseName } from './release-records.ts';
import { runHelm } from './run-helm.ts';

export interface ReleaseInstall extends ReleaseName {
  chartFile: string;
  values: object;
  /** Milliseconds, for each of Helm's waits. */
  timeout: number;
  signal: AbortSignal;
  /** Runs no hook and waits for nothing, since a release that is broken would fail both. */
  bare?: boolean;
}

/**
 * Installs or upgrades, also after an interrupted attempt. Nothing is undone on failure, since undoing an
 * install deletes volumes. The caller holds the cluster's lock, and Flux must not be acting on the release.
 */
export async function installRelease(kube: Kube, install: ReleaseInstall): Promise<void> {
  const { name, namespace, chartFile, values, timeout, signal, bare } = install;
  const { proxyUrl } = kube.passage;
  const [helm] = await Promise.all([findHelm(), recoverRelease(kube.withSignal(signal), install)]);
  await runHelm({
    action: `install the Helm release ${namespace}/${name}`,
    hint: `Look at the pods and events in ${namespace}, then run the same command again.`,
    args: [
      'upgrade',
      '--install',
      // A lone file's name may hold the list's delimiter.
      ...(kube.kubeconfigFiles.length === 1 ? [`--kubeconfig=${kube.kubeconfigFiles[0]}`] : []),
      `--kube-context=${kube.context}`,
      `--namespace=${namespace}`,
      '--create-namespace',
      '--values=-',
      '--reset-values',
      ...(bare ? ['--no-hooks'] : ['--wait', '--wait-for-jobs']),
      `--timeout=${Math.ceil(timeout / 1000)}s`,
      // After a server-side install Helm would go on co-owning fields, and Flux could never remove them.
      ...(helm.major >= 4 ? ['--server-side=false'] : []),
      '--',
      name,
      resolve(chartFile),
    ],
    input: toYaml(values),
    env: {
      KUBECONFIG: kube.kubeconfigFiles.join(delimiter),
      ...(proxyUrl && { HTTPS_PROXY: proxyUrl, NO_PROXY: '', no_proxy: '' }),
    },
    signal,
  });
}
