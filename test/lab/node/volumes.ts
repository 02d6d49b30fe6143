import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pathOf } from '../kube/kinds.ts';
import type { PodWorker } from './pod.ts';
import { fieldOf, readData } from './pod-data.ts';

export const longhornDriver = 'driver.longhorn.io';

interface File {
  path: string;
  content: string | Buffer;
  mode?: number;
}

/** Prepares a volume and returns its folder. Kinds that hold no API data, hostPath too, start empty. */
export async function mountVolume(worker: PodWorker, volume: any): Promise<string> {
  if (volume.persistentVolumeClaim) return mountClaim(worker, volume.persistentVolumeClaim.claimName);
  const folder = join(worker.folder, 'volumes', volume.name);
  await mkdir(folder, { recursive: true });
  const { defaultMode } = volume.projected ?? volume.secret ?? volume.configMap ?? volume.downwardAPI ?? {};
  const sources = volume.projected?.sources ?? [volume];
  const files = await Promise.all<File[]>(sources.map((source) => filesOf(worker, source)));
  for (const { path, content, mode = defaultMode } of files.flat()) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), content, { mode });
  }
  return folder;
}

async function mountClaim({ cluster, node, pod, signal }: PodWorker, name: string): Promise<string> {
  const claim = await cluster.api.get('PersistentVolumeClaim', { name, namespace: pod.metadata.namespace });
  if (claim?.status.phase !== 'Bound') throw new Error(`PVC ${pod.metadata.namespace}/${name} is not bound`);
  const { metadata, spec } = await cluster.api.get('PersistentVolume', { name: claim.spec.volumeName });
  const isLonghorn = spec.csi?.driver === longhornDriver;
  if (isLonghorn) {
    const attach = node.drivers.get(longhornDriver);
    if (!attach)
      throw new Error(`driver name ${longhornDriver} not found in the list of registered CSI drivers`);
    await attach(signal);
  }
  const folder = join(cluster.paths.volumes, isLonghorn ? spec.csi.volumeHandle : metadata.name);
  await mkdir(folder, { recursive: true });
  return folder;
}

async function filesOf(worker: PodWorker, source: any): Promise<File[]> {
  const { secret, configMap, downwardAPI, serviceAccountToken } = source;
  if (secret) return dataFiles(worker, 'Secret', { name: secret.secretName, ...secret });
  if (configMap) return dataFiles(worker, 'ConfigMap', configMap);
  if (serviceAccountToken && worker.hasProcesses) {
    return [{ path: serviceAccountToken.path, content: await requestToken(worker, serviceAccountToken) }];
  }
  return (downwardAPI?.items ?? [])
    .filter(({ fieldRef }) => fieldRef)
    .map(({ path, mode, fieldRef }) => ({ path, mode, content: fieldOf(worker, fieldRef.fieldPath) }));
}

async function dataFiles(worker: PodWorker, kind: 'Secret' | 'ConfigMap', source: any): Promise<File[]> {
  const data = await readData(worker, kind, source);
  const items = source.items ?? [...data.keys()].map((key) => ({ key, path: key }));
  return items.flatMap(({ key, path, mode }) => {
    if (data.has(key)) return [{ path, mode, content: data.get(key) }];
    if (source.optional) return [];
    const [what, keyOf] = kind === 'Secret' ? ['references', 'secret'] : ['configmap references', 'config'];
    throw new Error(`${what} non-existent ${keyOf} key: ${key}`);
  });
}

async function requestToken({ cluster, pod }: PodWorker, { audience }: any): Promise<string> {
  const { name, namespace, uid } = pod.metadata;
  const account = pathOf('ServiceAccount', { name: pod.spec.serviceAccountName, namespace });
  const { status } = await cluster.api.send('POST', `${account}/token`, {
    spec: {
      audiences: audience && [audience],
      // The lab does not renew tokens.
      expirationSeconds: 365 * 24 * 3600,
      boundObjectRef: { apiVersion: 'v1', kind: 'Pod', name, uid },
    },
  });
  return status.token;
}
