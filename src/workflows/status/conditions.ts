import { plainText } from '../../formats/plain-text.ts';
import { describeProblem } from '../../health/problem.ts';
import { type StatusCondition, type StatusReport, type UnitStatus, unitsIn } from './report.ts';

export function condition(
  type: StatusCondition['type'],
  status: StatusCondition['status'],
  reason: string,
  message = '',
): StatusCondition {
  const lastTransitionTime = new Date().toISOString().replace(/\.\d+/, '');
  return { type, status, reason, message: plainText(message), lastTransitionTime };
}

export function unitConditions({
  phase,
  reason,
  commit,
  problems,
}: Omit<UnitStatus, 'conditions'>): StatusCondition[] {
  const blocker = problems.find(({ fault }) => fault === 'TeardownBlocked');
  return [
    phase === 'Ready'
      ? condition('Ready', 'True', 'Ready')
      : condition('Ready', 'False', problems[0]?.fault ?? phase, reason),
    synced(commit),
    ...(blocker ? [condition('TeardownBlocked', 'True', 'Blocked', describeProblem(blocker))] : []),
  ];
}

function synced({ git, gitFrom, live }: UnitStatus['commit']): StatusCondition {
  if (git === undefined) return condition('Synced', 'Unknown', 'NotFetched');
  if (git !== live) return condition('Synced', 'False', 'Behind', `commit ${git.slice(0, 7)} is not applied`);
  return condition('Synced', 'True', gitFrom === 'server' ? 'AtHead' : 'AtLastFetch');
}

/** Gives each condition whose status has not changed the time that it had. */
export function keepTransitionTimes(before: StatusReport, after: StatusReport): void {
  const conditionsIn = (report: StatusReport): [string, StatusCondition][] =>
    [['', report] as const, ...unitsIn(report)].flatMap(([path, { conditions }]) =>
      conditions.map((each): [string, StatusCondition] => [`${path} ${each.type} ${each.status}`, each]),
    );
  const earlier = new Map(conditionsIn(before));
  for (const [key, each] of conditionsIn(after)) {
    each.lastTransitionTime = (earlier.get(key) ?? each).lastTransitionTime;
  }
}
