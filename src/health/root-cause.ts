// A wait needs to know only whether to go on. These follow its verdict further down, to what must be put right.
import type { Kustomization } from '../flux/objects.ts';
import { describeRef, isKind, kinds } from '../kube/kinds.ts';
import { conditionOf, type LiveObject, refOf } from '../kube/objects.ts';
import type { ObjectRef } from '../model/objects.ts';
import { judgeRef } from './judge-object.ts';
import { judgeRestarts, type Pod } from './judge-pod.ts';
import { judgeReleaseMembers } from './judge-release.ts';
import { judgeInventory } from './judge-unit.ts';
import { ifAllowed, type Reader } from './reader.ts';
import { failed, ready, type Trouble, type Verdict, waiting, wordsOf, worst } from './verdict.ts';

type Certificate = LiveObject<{
  dnsNames?: string[];
  issuerRef: { name: string; kind?: string; group?: string };
}>;
type Challenge = LiveObject<{ dnsName: string }, { state?: string; reason?: string }>;

/** How Flux words it when an object that was told to wait for its members does so, or has given up. */
const WAITED = /^Progressing|HealthCheckFailed|timeout waiting|context deadline exceeded|stalled resources/;

/** The trouble, then each deeper one that explains it. The last is the root cause. */
export async function causesOf(trouble: Trouble, reader: Reader): Promise<Trouble[]> {
  const causes = [trouble];
  for (;;) {
    const deeper = (await ifAllowed(beneath(causes.at(-1)!, reader))) ?? ready;
    const isKnown = (cause: Trouble): boolean => JSON.stringify(cause) === JSON.stringify(deeper);
    if (deeper.state === 'ready' || causes.some(isKnown)) return causes;
    causes.push(deeper);
  }
}

async function beneath(trouble: Trouble, reader: Reader): Promise<Verdict> {
  const { subject, reason } = trouble;
  if (trouble.state === 'failed' && trouble.cause) return trouble.cause;
  const object = await reader.get(subject);
  if (!object || object.metadata.deletionTimestamp) return ready;
  if (isKind(subject, kinds.Certificate)) return beneathCertificate(object as Certificate, reader);
  if (isKind(subject, kinds.Pod) && trouble.state === 'waiting') return beneathPod(object, reader);
  if (!WAITED.test(reason)) return ready;
  if (isKind(subject, kinds.HelmRelease)) return ifTelling(await judgeReleaseMembers(object, reader));
  if (isKind(subject, kinds.Kustomization))
    return ifTelling(await judgeInventory(object as Kustomization, reader));
  return ready;
}

function ifTelling(verdict: Verdict): Verdict {
  return verdict.state === 'waiting' && !verdict.specific ? ready : verdict;
}

async function beneathPod(pod: Pod, reader: Reader): Promise<Verdict> {
  const { namespace } = pod.metadata;
  const claims = (pod.spec.volumes ?? []).flatMap((volume) => volume.persistentVolumeClaim?.claimName ?? []);
  const verdicts = claims.map((name) =>
    judgeRef({ ...kinds.PersistentVolumeClaim, name, namespace }, reader),
  );
  return worst([judgeRestarts(pod), ...(await Promise.all(verdicts))]);
}

/** A Certificate says only that it is being issued, whatever stands in the way. */
async function beneathCertificate(certificate: Certificate, reader: Reader): Promise<Verdict> {
  const issuer =
    (await ifAllowed(judgeIssuer(certificate, reader))) ?? (await judgeRequests(certificate, reader));
  return issuer.state === 'ready' ? judgeChallenges(certificate, reader) : issuer;
}

async function judgeIssuer(certificate: Certificate, reader: Reader): Promise<Verdict> {
  const { name, kind = 'Issuer', group = 'cert-manager.io' } = certificate.spec.issuerRef;
  if (group !== 'cert-manager.io') return ready;
  const namespace = kind === 'Issuer' ? certificate.metadata.namespace : undefined;
  const ref: ObjectRef = { apiVersion: kinds.Certificate.apiVersion, kind, name, namespace };
  const issuer = await reader.get(ref);
  if (!issuer)
    return failed(ref, `it does not exist, so ${describeRef(refOf(certificate))} cannot be issued`);
  const readiness = conditionOf(issuer, 'Ready');
  return readiness?.status === 'False' ? failed(ref, wordsOf(readiness)) : ready;
}

/** A colleague cannot read the issuer, but cert-manager tells of its trouble here too. */
async function judgeRequests({ metadata }: Certificate, reader: Reader): Promise<Verdict> {
  const requests = await reader.list(kinds.CertificateRequest, metadata.namespace);
  const verdicts = requests.map((request) => {
    const isOwn = request.metadata.annotations?.['cert-manager.io/certificate-name'] === metadata.name;
    const readiness = conditionOf(request, 'Ready');
    return isOwn && readiness?.message?.startsWith('Referenced ')
      ? failed(refOf(request), wordsOf(readiness))
      : ready;
  });
  return worst(verdicts);
}

async function judgeChallenges({ metadata, spec }: Certificate, reader: Reader): Promise<Verdict> {
  const challenges = await reader.list<Challenge>(kinds.Challenge, metadata.namespace);
  const open = challenges.find(
    ({ spec: { dnsName }, status }) =>
      status?.reason &&
      status.state !== 'valid' &&
      spec.dnsNames?.some((host) => host.replace('*.', '') === dnsName),
  );
  if (!open) return ready;
  const reason = open.status!.reason!;
  return ['invalid', 'errored', 'expired'].includes(open.status!.state ?? '')
    ? failed(refOf(open), reason)
    : waiting(refOf(open), reason, { specific: true });
}
