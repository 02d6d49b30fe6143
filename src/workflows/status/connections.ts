// How this machine stands with the API server and the git server.
import { plainText } from '../../formats/plain-text.ts';
import type { Problem } from '../../health/problem.ts';
import type { PcloudError } from '../../model/errors.ts';
import { condition } from './conditions.ts';
import type { StatusCondition } from './report.ts';

export interface Connections {
  conditions: StatusCondition[];
  problems: Problem[];
}

/** OpenSSL's and Node's codes for a certificate that the kubeconfig's authority does not vouch for. */
const UNTRUSTED = /CERT|UNABLE_TO_VERIFY/;

export function withoutCluster(failure: PcloudError): Connections {
  const isUntrusted = UNTRUSTED.test((failure.cause as NodeJS.ErrnoException | undefined)?.code ?? '');
  const git = condition('GitReadable', 'Unknown', 'NotAsked');
  if (failure.code === 'host-key-changed') return impostor('HostKeyChanged', failure, git);
  if (!isUntrusted) return unreachable('ClusterUnreachable', failure, git);
  const hint =
    'Find out which machine answers there. If the cluster was installed again, fetch its new kubeconfig.';
  return impostor('CertificateMismatch', { message: failure.message, hint }, git);
}

export function withCluster(gitFailure?: PcloudError): Connections {
  const verified = condition('IdentityVerificationFailed', 'False', 'Verified');
  const reachable = condition('Reachable', 'True', 'Answered');
  if (!gitFailure) {
    return { conditions: [reachable, verified, condition('GitReadable', 'True', 'Answered')], problems: [] };
  }
  const { code, message, hint } = gitFailure;
  const git = (reason: string): StatusCondition =>
    condition('GitReadable', 'False', reason, `${message}. ${hint}`);
  if (code === 'host-key-changed') return impostor('HostKeyChanged', gitFailure, git('HostKeyChanged'));
  if (code === 'unreachable')
    return unreachable('GitServerUnreachable', gitFailure, git('GitServerUnreachable'));
  // These are this machine's matter. If Flux cannot read the repo either, its source says so.
  const conditions = ['forbidden', 'not-found', 'program-failed'].includes(code)
    ? [reachable, verified, git('Refused')]
    : [reachable, condition('IdentityVerificationFailed', 'Unknown', 'MissingKeys'), git('MissingKeys')];
  return { conditions, problems: [] };
}

type Failure = Pick<PcloudError, 'message' | 'hint'>;

function unreachable(reason: string, { message, hint }: Failure, git: StatusCondition): Connections {
  return {
    conditions: [
      condition('Reachable', 'False', reason, message),
      condition('IdentityVerificationFailed', 'Unknown', reason),
      git,
    ],
    problems: [{ fault: 'Unreachable', chain: [], message: plainText(message), nextStep: hint }],
  };
}

function impostor(reason: string, { message, hint }: Failure, git: StatusCondition): Connections {
  return {
    conditions: [
      condition('Reachable', 'False', reason, message),
      condition('IdentityVerificationFailed', 'True', reason, message),
      git,
    ],
    problems: [
      { fault: 'IdentityVerificationFailed', chain: [], message: plainText(message), nextStep: hint },
    ],
  };
}
