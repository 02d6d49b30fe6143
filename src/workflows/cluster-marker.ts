import type { Kube } from '../kube/kube.ts';
import { kinds } from '../kube/kinds.ts';
import { PcloudError } from '../model/errors.ts';
import type { KubeObject } from '../model/objects.ts';

/** Says that a cluster is pcloud's, and how to find its keys and its repo. Written before any other change. */
export interface ClusterMarker {
  id: string;
  gitAddress: string;
  hostKey: string;
  repo: string;
  branch: string;
  /** Names of the components that pcloud installs there, comma-separated. */
  components: string;
}

const metadata = { name: 'pcloud', namespace: 'kube-system' };

export async function readMarker(kube: Kube): Promise<ClusterMarker | undefined> {
  return (await kube.get<KubeObject & { data: ClusterMarker }>({ ...kinds.ConfigMap, ...metadata }))?.data;
}

export async function requireMarker(kube: Kube): Promise<ClusterMarker> {
  const marker = await readMarker(kube);
  if (marker) return marker;
  throw new PcloudError(
    'not-found',
    `the cluster of the context "${kube.context}" is not a pcloud cluster`,
    'Run `pcloud bootstrap`, or choose another cluster with --context.',
  );
}

export async function writeMarker(kube: Kube, data: ClusterMarker): Promise<void> {
  await kube.apply({ ...kinds.ConfigMap, metadata, data });
}
