import type { MemberRecord } from '../../model/fleet.ts';
import type { Phase } from '../../model/objects.ts';

export interface MemberCondition {
  type:
    | 'Unreachable'
    | 'FetchFailing'
    | 'NodeProvisionBackoff'
    | 'TenantPathShut'
    | 'TeardownBlocked'
    | 'RevocationPending';
  status: 'True';
  message: string;
}

/** What a look at the member itself showed. */
export interface Sighting {
  phase: Phase;
  reason?: string;
  unreachable?: boolean;
  /** Why its Flux cannot fetch the platform repo. */
  fetchError?: string;
}

export interface MemberState {
  phase: Phase;
  reason?: string;
  conditions: MemberCondition[];
}

/** `environments` matters only while the member is being removed. */
export function memberState(record: MemberRecord, seen?: Sighting, environments: string[] = []): MemberState {
  const { name, setUp, suspension, removal } = record;
  const messages: Record<MemberCondition['type'], string | false | undefined> = {
    Unreachable: seen?.unreachable && seen.reason,
    FetchFailing: !removal && seen?.fetchError,
    NodeProvisionBackoff: setUp.failures !== undefined && backOff(setUp),
    TenantPathShut:
      suspension?.stopped && `its environments are stopped until \`pcloud cluster resume ${name}\``,
    TeardownBlocked:
      removal === 'draining' && environments.length > 0 && `environments remain: ${environments.join(', ')}`,
    RevocationPending: removal === 'revoking' && 'not all of its keys have been seen to be refused',
  };
  const conditions = Object.entries(messages).flatMap(([type, message]) =>
    message ? [{ type, status: 'True', message } as MemberCondition] : [],
  );
  return { ...phaseOf(record, seen), conditions };
}

function phaseOf(
  { name, setUp, running, suspension, removal }: MemberRecord,
  seen?: Sighting,
): { phase: Phase; reason?: string } {
  if (removal) return { phase: 'Draining', reason: unfinished(`remove ${name}`) };
  if (setUp.state === 'failed') return { phase: 'Unavailable', reason: setUp.lastError };
  if (setUp.state !== 'ready' || !seen) return { phase: 'Initializing' };
  if (seen.phase !== 'Ready') return { phase: seen.phase, reason: seen.reason };
  if (running) return { phase: 'Ready', reason: suspension && unfinished(`resume ${name}`) };
  return { phase: 'Ready', reason: suspension?.stopped ? 'suspended' : unfinished(`suspend ${name}`) };
}

function unfinished(command: string): string {
  return `run \`pcloud cluster ${command}\` to finish`;
}

function backOff({ state, failures, retryAt }: MemberRecord['setUp']): string {
  const next = retryAt ? `the next is at ${retryAt}` : 'run `pcloud cluster add` again for another';
  return `attempt ${failures} failed; ${state === 'failed' ? next : 'the next has begun'}`;
}
