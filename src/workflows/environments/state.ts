import type { Examiner } from '../../health/examiner.ts';
import { describeProblem, type Problem } from '../../health/problem.ts';
import type { Phase } from '../../model/objects.ts';
import type { EnvironmentRecord } from '../../model/records.ts';
import { environmentHealth } from '../status/health.ts';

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

export async function stateOf(examiner: Examiner, record: EnvironmentRecord): Promise<EnvironmentState> {
  const { phase, reason, problem } = await environmentHealth(examiner, record);
  return { phase, reason, conditions: problem?.fault === 'TeardownBlocked' ? [blockedBy(problem)] : [] };
}

function blockedBy(problem: Problem): EnvironmentCondition {
  return {
    type: 'TeardownBlocked',
    status: 'True',
    blocker: problem.chain.at(-1)!,
    message: describeProblem(problem),
  };
}
