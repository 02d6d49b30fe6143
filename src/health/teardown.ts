import type { Kustomization } from '../flux/objects.ts';
import { isKind, kinds } from '../kube/kinds.ts';
import { conditionOf, isObserved, type LiveObject, refOf } from '../kube/objects.ts';
import { environmentRoot, environmentUnit } from '../model/flux-objects.ts';
import type { ObjectKind, ObjectName } from '../model/objects.ts';
import { deletionBlocker } from './await-gone.ts';
import { fluxFailure, fluxProgress, suspended } from './judge-flux.ts';
import type { Observer } from './observer.ts';
import type { Reader } from './reader.ts';
import { failed, ready, type Verdict, waiting, worst } from './verdict.ts';
import { type WaitOptions, waitUntilReady } from './wait.ts';

/** How long a blocker may last before the command gives up and names it. */
const PATIENCE_MS = 15_000;

/** The finalizers of controllers that pcloud knows to be running. Any other may never be lifted. */
const PASSING_FINALIZER =
  /^(finalizers\.fluxcd\.io|foregroundDeletion|orphan|external-attacher\/.*|([a-z.-]+\.)?kubernetes\.io\/.*)$/;

/** Each makes the next, so in this order no read misses what an earlier object left behind. */
const RUNNERS = [
  kinds.Kustomization,
  kinds.HelmRelease,
  kinds.Deployment,
  kinds.StatefulSet,
  kinds.DaemonSet,
  kinds.Pod,
];
const OTHERS = [
  kinds.GitRepository,
  kinds.Job,
  kinds.Service,
  kinds.Ingress,
  kinds.ConfigMap,
  kinds.Secret,
  kinds.ServiceAccount,
  kinds.PersistentVolumeClaim,
];

export interface StoppedOptions extends WaitOptions {
  environment: string;
  depth: 'releases' | 'pods' | 'namespace';
}

export function awaitStopped(observer: Observer, options: StoppedOptions): Promise<void> {
  const { environment, depth } = options;
  return waitUntilReady(observer, (reader) => judgeStopped(reader, environment, depth), options);
}

/** Ready once an environment that Flux was told to empty is empty. A failed verdict names a blocker. */
export async function judgeStopped(
  reader: Reader,
  environment: string,
  depth: StoppedOptions['depth'],
): Promise<Verdict> {
  if (depth === 'namespace') return judgeNamespaceGone(reader, environment);
  const unit = await reader.get({ ...kinds.Kustomization, ...environmentUnit(environment) });
  const root = await reader.get<Kustomization>({ ...kinds.Kustomization, ...environmentRoot(environment) });
  const watched = depth === 'pods' ? [...RUNNERS, ...OTHERS] : [kinds.Kustomization, kinds.HelmRelease];
  const objects = await listInOrder(reader, watched, environment);
  const leaving = [...(unit ? [unit] : []), ...objects].filter(isLeaving);
  const running = objects.filter((object) => isRunner(object) && object.metadata.uid !== root?.metadata.uid);

  if (root && !isLeaving(root) && !isObserved(root)) {
    const trouble = root.spec.suspend ? suspended(root) : fluxFailure(root);
    if (!trouble) return fluxProgress(root);
    // A repo that Flux cannot read holds nothing up if nothing of it runs.
    if (running.length > 0 && depth === 'pods') return trouble;
  }
  if (leaving.length > 0) return judgeAllLeaving(leaving, reader);
  const [left] = depth === 'pods' ? running : [];
  if (!left) return ready;
  const reason = 'Flux has not removed it: it was made by hand, or is marked to be kept';
  return left.metadata.ownerReferences?.length
    ? waiting(refOf(left), 'it is still running')
    : failed(refOf(left), reason, { patienceMs: PATIENCE_MS });
}

async function judgeNamespaceGone(reader: Reader, name: string): Promise<Verdict> {
  const namespace = await reader.get({ ...kinds.Namespace, name });
  if (!namespace) {
    const volumes = await reader.list<LiveObject<{ claimRef?: ObjectName }>>(kinds.PersistentVolume);
    const own = volumes.filter(({ spec }) => spec.claimRef?.namespace === name);
    return judgeAllLeaving(own.filter(isLeaving), reader);
  }
  const objects = await listInOrder(reader, [...RUNNERS, ...OTHERS], name);
  const leaving = [...objects.filter(isLeaving), namespace];
  const verdict = await judgeAllLeaving(leaving, reader);
  // Of a kind that is not listed here, only the namespace's own conditions tell.
  const held = leaving.length === 1 && conditionOf(namespace, 'NamespaceFinalizersRemaining');
  return held && held.status === 'True' && verdict.state === 'waiting'
    ? failed(verdict.subject, verdict.reason, { patienceMs: 4 * PATIENCE_MS })
    : verdict;
}

export async function judgeAllLeaving(objects: LiveObject[], reader: Reader): Promise<Verdict> {
  return worst(await Promise.all(objects.map((object) => judgeLeaving(object, reader))));
}

async function judgeLeaving(object: LiveObject, reader: Reader): Promise<Verdict> {
  const reason = await deletionBlocker(object, reader);
  const isBlocked =
    object.metadata.finalizers?.some((finalizer) => !PASSING_FINALIZER.test(finalizer)) ||
    conditionOf(object, 'Ready')?.reason === 'UninstallFailed';
  return isBlocked
    ? failed(refOf(object), reason, { patienceMs: PATIENCE_MS })
    : waiting(refOf(object), reason);
}

function isLeaving({ metadata }: LiveObject): boolean {
  return metadata.deletionTimestamp !== undefined;
}

function isRunner(object: LiveObject<object, { phase?: string }>): boolean {
  return isKind(object, ...RUNNERS) && !['Succeeded', 'Failed'].includes(object.status?.phase ?? '');
}

async function listInOrder(reader: Reader, wanted: ObjectKind[], namespace: string): Promise<LiveObject[]> {
  const objects: LiveObject[] = [];
  for (const kind of wanted) objects.push(...(await reader.list(kind, namespace)));
  return objects;
}
