import { directReader } from '../../health/reader.ts';
import { blockerIn, judgeStopped } from '../../health/teardown.ts';
import { unitPhase } from '../../health/unit-phase.ts';
import type { Verdict } from '../../health/verdict.ts';
import { describeRef, kinds } from '../../kube/kinds.ts';
import { environmentRoot, environmentUnit } from '../../model/flux-objects.ts';
import type { Phase } from '../../model/objects.ts';
import type { EnvironmentRecord } from '../../model/records.ts';
import { deleteCommand } from '../../plan/environments/records.ts';
import type { Session } from '../session.ts';

export interface EnvironmentCondition {
  type: 'TeardownBlocked';
  status: 'True';
  /** The object in the way, as `KIND NAMESPACE/NAME`. */
  blocker: string;
  message: string;
}

export interface EnvironmentState {
  phase: Phase;
  reason?: string;
  conditions: EnvironmentCondition[];
}

export async function stateOf(session: Session, record: EnvironmentRecord): Promise<EnvironmentState> {
  const { name, deletion, suspended } = record;
  if (deletion) {
    const verdict = await judgeTeardown(session, name);
    return draining(verdict) ?? unfinished(deleteCommand(name, deletion));
  }
  const unit = await unitPhase(session.observer, environmentUnit(name));
  const state = unit.phase === 'Ready' ? await unitPhase(session.observer, environmentRoot(name)) : unit;
  if (!suspended || state.phase !== 'Ready') return { ...state, conditions: [] };
  const stopping = draining(await judgeStopped(directReader(session.kube), name, 'pods'));
  return stopping ?? { phase: 'Ready', reason: 'suspended', conditions: [] };
}

async function judgeTeardown({ kube }: Session, name: string): Promise<Verdict> {
  const reader = directReader(kube);
  const namespace = await reader.get({ ...kinds.Namespace, name });
  return judgeStopped(
    reader,
    name,
    !namespace || namespace.metadata.deletionTimestamp ? 'namespace' : 'pods',
  );
}

function draining(verdict: Verdict): EnvironmentState | undefined {
  if (verdict.state === 'ready') return undefined;
  const blocked = blockerIn(verdict);
  return {
    phase: 'Draining',
    reason: `${blocked ? 'TeardownBlocked: ' : ''}${describeRef(verdict.subject)}: ${verdict.reason}`,
    conditions: blocked ? [{ type: 'TeardownBlocked', status: 'True', ...blocked }] : [],
  };
}

function unfinished(command: string): EnvironmentState {
  return { phase: 'Draining', reason: `run \`${command}\` to finish`, conditions: [] };
}
