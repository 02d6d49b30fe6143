import { groupOf, isKind, kinds } from '../kube/kinds.ts';
import { isTrue, type LiveObject } from '../kube/objects.ts';
import type { Fault } from './problem.ts';
import { DELETED } from './unit-phase.ts';
import type { Trouble } from './verdict.ts';

/** Events last an hour, so an object that has waited this long is at fault even with none to show. */
const OVERDUE_MS = 120_000;
/** A challenge's DNS record may take minutes to spread. */
const ACME_MS = 300_000;

/** Names a root cause. `object` is its subject, if that exists. */
export function faultOf(trouble: Trouble, object?: LiveObject): Fault {
  const { subject, reason } = trouble;
  const hasFailed = trouble.state === 'failed';
  const waitedMs = object ? Date.now() - Date.parse(unreadySince(object)) : 0;
  const isOverdue = waitedMs > OVERDUE_MS;
  if (object?.metadata.deletionTimestamp) return 'Progressing';
  if (reason === DELETED) return 'ObjectDeleted';
  if (groupOf(subject).endsWith('.fluxcd.io')) return hasFailed ? fluxFault(trouble, object) : 'Progressing';
  if (isOverQuota(reason)) return 'QuotaExceeded';
  if (isKind(subject, kinds.Pod)) return podFault(trouble, isOverdue);
  if (isKind(subject, kinds.PersistentVolumeClaim)) {
    return hasFailed || isOverdue || /ProvisioningFailed|FailedBinding/.test(reason)
      ? 'ClaimUnbound'
      : 'Progressing';
  }
  if (isKind(subject, kinds.Service) && (isOverdue || trouble.state === 'failed' || trouble.specific)) {
    return /no available IPs/.test(reason) ? 'PoolExhausted' : 'AddressUnassigned';
  }
  if (groupOf(subject).endsWith('cert-manager.io') && (hasFailed || waitedMs > ACME_MS))
    return 'CertificateFailed';
  return hasFailed || /FailedCreate/.test(reason) ? 'Failed' : 'Progressing';
}

function fluxFault({ subject, reason }: Trouble, object?: LiveObject<{ suspend?: boolean }>): Fault {
  if (object?.spec.suspend) return 'Suspended';
  if (isKind(subject, kinds.GitRepository)) return 'SourceFailed';
  if (isOverQuota(reason)) return 'QuotaExceeded';
  if (isKind(subject, kinds.HelmRelease, kinds.HelmChart)) {
    return object && isTrue(object, 'Stalled') ? 'ReleaseStalled' : 'ReleaseFailed';
  }
  if (
    /decrypt(ion|ing)? (failed|error)|(failed to|cannot|error) decrypt|sops (data key|metadata)|is SOPS encrypted/i.test(
      reason,
    )
  ) {
    return 'DecryptionFailed';
  }
  if (/^BuildFailed|path not found/.test(reason)) return 'BuildFailed';
  return /dry-run failed/.test(reason) && !/failed calling webhook/.test(reason) ? 'FieldRejected' : 'Failed';
}

function podFault(trouble: Trouble, isOverdue: boolean): Fault {
  const { reason } = trouble;
  if (trouble.state === 'failed' && trouble.log) return 'CrashLoop';
  if (/pull QPS exceeded/.test(reason)) return 'Progressing';
  if (/^(ErrImage|ImagePullBackOff|InvalidImageName)/.test(reason)) return 'ImageMissing';
  if (/^CreateContainerConfigError|FailedMount: .*not found/.test(reason)) return 'ConfigMissing';
  if (trouble.state === 'failed') return 'Failed';
  // The scheduler goes on saying this for a moment after the claim is bound.
  if (/^Unschedulable/.test(reason) && (isOverdue || !/unbound/.test(reason))) return 'Unschedulable';
  return isOverdue && (trouble.specific || trouble.degraded) ? 'NotReady' : 'Progressing';
}

function unreadySince(object: LiveObject): string {
  const readiness = object.status?.conditions?.find(
    ({ type, status }) => type === 'Ready' && status !== 'True',
  );
  return readiness?.lastTransitionTime ?? object.metadata.creationTimestamp ?? '';
}

function isOverQuota(reason: string): boolean {
  return /(exceeded|failed) quota/.test(reason);
}
