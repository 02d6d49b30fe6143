import { groupOf, isKind, kindKey, kinds } from '../kube/kinds.ts';
import { conditionOf, isTrue, type LiveObject, refOf } from '../kube/objects.ts';
import type { ObjectKind, ObjectRef } from '../model/objects.ts';
import { eventsOf, waitingWithEvents } from './events.ts';
import { judgePod, type Pod } from './judge-pod.ts';
import { judgeDaemonSet, judgeDeployment, judgeJob, judgeStatefulSet, UNSEEN } from './judge-workloads.ts';
import type { Reader } from './reader.ts';
import { failed, ready, type Verdict, waiting, wordsOf, worst } from './verdict.ts';

export type Service = LiveObject<{ type?: string }, { loadBalancer?: { ingress?: { ip?: string }[] } }>;
type Claim = LiveObject<object, { phase?: string }>;
type Ingress = LiveObject<{ tls?: { secretName?: string }[] }>;

const judges: [ObjectKind, (object: never, reader: Reader) => Promise<Verdict>][] = [
  [kinds.PersistentVolumeClaim, judgeClaim],
  [kinds.Deployment, judgeDeployment],
  [kinds.StatefulSet, judgeStatefulSet],
  [kinds.DaemonSet, judgeDaemonSet],
  [kinds.Job, judgeJob],
  [kinds.Pod, async (pod: Pod, reader) => judgePod(pod, await eventsOf(reader, pod))],
  [kinds.Service, judgeService],
  [kinds.Ingress, judgeIngress],
];
const judgeByKind = new Map(judges.map(([kind, judge]) => [kindKey(kind), judge]));

/** The built-in kinds that can exist and yet not work. */
export const JUDGED_KINDS = judges.map(([kind]) => kind);

export const ABSENT = 'it does not exist yet';

/** False for the built-in kinds that work as soon as they exist. */
export function hasHealth(kind: ObjectKind): boolean {
  const group = groupOf(kind);
  return judgeByKind.has(kindKey(kind)) || (group.includes('.') && !group.endsWith('.k8s.io'));
}

export async function judgeRef(ref: ObjectRef, reader: Reader): Promise<Verdict> {
  const object = await reader.get(ref);
  return object ? judgeObject(object, reader) : waiting(ref, ABSENT);
}

export async function judgeObject(object: LiveObject, reader: Reader): Promise<Verdict> {
  if (object.metadata.deletionTimestamp) return waiting(refOf(object), 'it is being deleted');
  const judge = judgeByKind.get(kindKey(object));
  return judge ? judge(object as never, reader) : judgeConditions(object);
}

function judgeConditions(object: LiveObject): Verdict {
  const subject = refOf(object);
  if (isTrue(object, 'Stalled')) return failed(subject, wordsOf(conditionOf(object, 'Stalled')));
  const type = isKind(object, kinds.CustomResourceDefinition) ? 'Established' : 'Ready';
  const condition = conditionOf(object, type);
  if (condition?.status === 'True') return ready;
  // cert-manager backs off for an hour after a failed issuance.
  const issuing = conditionOf(object, 'Issuing');
  if (issuing?.status === 'False' && issuing.reason === 'Failed') return failed(subject, wordsOf(issuing));
  if (condition) return waiting(subject, wordsOf(condition) || `not ${type}`, { specific: true });
  const willReport =
    /^(acme\.)?cert-manager\.io$|\.fluxcd\.io$|^apiextensions\./.test(groupOf(object)) ||
    object.status?.conditions?.some((older) => older.type === type);
  return willReport && !isStaticSource(object) ? waiting(subject, UNSEEN) : ready;
}

/** Flux never gives these a status. */
function isStaticSource({ kind, spec }: LiveObject<{ type?: string }>): boolean {
  return kind === 'HelmRepository' && spec.type === 'oci';
}

async function judgeClaim(claim: Claim, reader: Reader): Promise<Verdict> {
  if (claim.status?.phase === 'Bound') return ready;
  if (claim.status?.phase === 'Lost') return failed(refOf(claim), 'its volume is gone');
  const events = await eventsOf(reader, claim);
  // It binds when a pod needs it, and such a pod holds up the wait by itself.
  if (events.length > 0 && events.every(({ reason }) => reason === 'WaitForFirstConsumer')) return ready;
  return { ...waitingWithEvents(claim, 'no volume is bound to it', events), specific: true };
}

export function addressOf({ status }: Service): string | undefined {
  return status?.loadBalancer?.ingress?.find(({ ip }) => ip)?.ip;
}

async function judgeService(service: Service, reader: Reader): Promise<Verdict> {
  if (service.spec.type !== 'LoadBalancer' || service.status?.loadBalancer?.ingress?.length) return ready;
  return waitingWithEvents(service, 'it has no address', await eventsOf(reader, service));
}

/** cert-manager makes a Certificate for each TLS Secret of an Ingress that names an issuer. */
async function judgeIngress({ metadata, spec }: Ingress, reader: Reader): Promise<Verdict> {
  const { annotations = {}, namespace } = metadata;
  if (!annotations['cert-manager.io/cluster-issuer'] && !annotations['cert-manager.io/issuer']) return ready;
  const names = (spec.tls ?? []).flatMap(({ secretName }) => secretName ?? []);
  return worst(
    await Promise.all(names.map((name) => judgeRef({ ...kinds.Certificate, name, namespace }, reader))),
  );
}
