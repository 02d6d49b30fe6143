// Finds what an app has in the cluster, also after it has left git.
import { kinds } from '../../kube/kinds.ts';
import type { LiveObject } from '../../kube/objects.ts';
import type { Reader } from '../../health/reader.ts';
import type { Pod } from '../../health/judge-pod.ts';
import { appUnit } from '../../model/flux-objects.ts';
import type { KubeObject } from '../../model/objects.ts';
import { isKeptClaim, type KeptData } from '../../plan/apps/kept-data.ts';

export interface AppName {
  environment: string;
  name: string;
}

export type Claim = LiveObject<{ volumeName?: string }>;

const workloadKinds = [kinds.Deployment, kinds.StatefulSet, kinds.DaemonSet, kinds.ReplicaSet, kinds.Job];

/** By the labels that Flux puts on all that it applies. */
export function belongsTo(
  { environment, name }: AppName,
  { metadata: { labels = {} } }: KubeObject,
): boolean {
  const isFrom = (controller: string, owner: string): boolean =>
    labels[`${controller}.toolkit.fluxcd.io/name`] === owner &&
    labels[`${controller}.toolkit.fluxcd.io/namespace`] === environment;
  return isFrom('helm', name) || isFrom('kustomize', appUnit(environment, name).name);
}

export function isFromFlux({ metadata }: KubeObject): boolean {
  return Object.keys(metadata.labels ?? {}).some((label) => label.endsWith('.toolkit.fluxcd.io/name'));
}

/** The app's unit and its release, if they exist. */
export async function fluxObjectsOf(reader: Reader, app: AppName): Promise<KubeObject[]> {
  const [unit, releases] = await Promise.all([
    reader.get({ ...kinds.Kustomization, ...appUnit(app.environment, app.name) }),
    reader.list(kinds.HelmRelease, app.environment),
  ]);
  return [...(unit ? [unit] : []), ...releases.filter((release) => belongsTo(app, release))];
}

export async function podsOf(reader: Reader, app: AppName): Promise<Pod[]> {
  const [pods, ...lists] = await Promise.all([
    reader.list<Pod>(kinds.Pod, app.environment),
    ...workloadKinds.map((kind) => reader.list(kind, app.environment)),
  ]);
  const workloads = new Map(lists.flat().map((workload) => [workload.metadata.uid, workload]));
  const isOurs = (object: KubeObject): boolean => {
    const owner = workloads.get(object.metadata.ownerReferences?.[0]?.uid);
    if (belongsTo(app, object)) return true;
    // Once its owner is gone, only the label that charts commonly set tells whose a pod was.
    return owner ? isOurs(owner) : object.metadata.labels?.['app.kubernetes.io/instance'] === app.name;
  };
  return pods.filter(isOurs);
}

export function hasFinished({ status }: Pod): boolean {
  return status?.phase === 'Succeeded' || status?.phase === 'Failed';
}

/** A claim that Flux has since given to another app is no longer this one's. */
export async function claimsOf(reader: Reader, app: AppName, kept?: KeptData): Promise<Claim[]> {
  const claims = await reader.list<Claim>(kinds.PersistentVolumeClaim, app.environment);
  return claims.filter((claim) =>
    isFromFlux(claim) ? belongsTo(app, claim) : isKeptClaim(kept, claim.metadata.name),
  );
}
