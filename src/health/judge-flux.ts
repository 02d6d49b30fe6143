import type { FluxObject } from '../flux/objects.ts';
import { hasPendingRequest } from '../flux/reconcile.ts';
import { conditionOf, isTrue, refOf } from '../kube/objects.ts';
import { UNSEEN } from './judge-workloads.ts';
import { failed, type Failed, waiting, type Waiting, wordsOf } from './verdict.ts';

/** Ready is False for these while Flux waits for something else, and it carries on by itself. */
const WAITING_REASONS = ['DependencyNotReady', 'SourceNotReady', 'HealthCheckCanceled', 'Progressing'];

/** Failures that can pass by themselves, and for how many milliseconds to retry each. The first match counts. */
const PASSING_FAILURES: [RegExp, number][] = [
  // A webhook, the git server, source-controller or the API server is starting.
  [/failed calling webhook|connection (refused|reset)|no route to host|i\/o timeout/, Infinity],
  // An EOF anywhere else is a parser's.
  [/(^GitOperationFailed: .*|"https?:\/\/\S+ (unexpected )?)\bEOF\b/, Infinity],
  [
    /the object has been modified|another operation .* is in progress|etcdserver: (leader|request timed)/,
    Infinity,
  ],
  [/Source (artifact not found|is not ready)|artifact not found|failed to download archive/i, Infinity],
  // A CRD or a name is on its way, unless it is a typo.
  [/no matches for kind|could not find the requested resource|unable to handle the request/, 60_000],
  [/no such host|server misbehaving|being terminated/, 60_000],
  // A deploy key, a first push, a Secret or a role is landing this second.
  [
    /unable to authenticate|not authorized|repository (is empty|not found)|invalid repo|find remote ref/i,
    10_000,
  ],
  [/(secrets?|namespaces?|serviceaccounts?) "[^"]*" not found/i, 10_000],
  [/forbidden: User /, 3_000],
];

const BROKEN_FILES = /^BuildFailed|path not found|decrypt|dry-run failed/i;

/** The controller's own report of a failure at the present spec, if there is one. */
export function fluxFailure(object: FluxObject): Failed | Waiting | undefined {
  const readiness = conditionOf(object, 'Ready');
  const stalled = isTrue(object, 'Stalled');
  if (!stalled && (readiness?.status !== 'False' || WAITING_REASONS.includes(readiness.reason ?? ''))) {
    return undefined;
  }
  const reason = withoutValues(
    wordsOf(readiness?.status === 'False' ? readiness : conditionOf(object, 'Stalled')),
  );
  if (hasPendingRequest(object))
    return waiting(refOf(object), `trying again after ${reason}`, { specific: true });
  const patienceMs = PASSING_FAILURES.find(([pattern]) => pattern.test(reason))?.[1];
  const code = BROKEN_FILES.test(reason) ? 'broken-repo' : 'unhealthy';
  return failed(refOf(object), reason, { code, patienceMs, nudge: true });
}

export function suspended(object: FluxObject): Failed {
  return failed(refOf(object), 'it is suspended, so Flux applies no change to it');
}

export function fluxProgress(object: FluxObject, otherwise = UNSEEN): Waiting {
  const readiness = conditionOf(object, 'Ready');
  return waiting(refOf(object), readiness && readiness.status !== 'True' ? wordsOf(readiness) : otherwise);
}

/** The API server quotes a value of the wrong type, and Flux passes that on even for a Secret. */
function withoutValues(reason: string): string {
  return /\bSecret\b/.test(reason)
    ? reason.replace(/&value\.valueUnstructured\{.*\}/g, 'another type')
    : reason;
}
