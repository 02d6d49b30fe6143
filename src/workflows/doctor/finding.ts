import { PcloudError } from '../../model/errors.ts';

export type Level = 'ok' | 'warning' | 'problem' | 'not-checked';

export interface Verdict {
  level: Level;
  found: string;
  remedy?: string;
}

export interface Finding extends Verdict {
  /** The name of the check that gave the verdict. */
  check: string;
}

export const ok = (found: string): Verdict => ({ level: 'ok', found });
export const warning = (found: string, remedy: string): Verdict => ({ level: 'warning', found, remedy });
export const problem = (found: string, remedy: string): Verdict => ({ level: 'problem', found, remedy });
export const notChecked = (found: string, remedy?: string): Verdict => ({
  level: 'not-checked',
  found,
  remedy,
});

export function orOk(verdicts: (Verdict | false | undefined)[], found: string): Verdict[] {
  const given = verdicts.filter((verdict) => !!verdict);
  return given.length > 0 ? given : [ok(found)];
}

/** A failure that the user can act on is a verdict too, so that it hides no other. */
export function problemOf(error: unknown): Verdict {
  if (!(error instanceof PcloudError) || ['cancelled', 'timeout'].includes(error.code)) throw error;
  return problem(error.message, error.hint);
}

export type Check = () => Verdict[] | Promise<Verdict[]>;

/** Runs the checks side by side. The findings keep their order. */
export async function runChecks(checks: Record<string, Check>): Promise<Finding[]> {
  const run = async ([check, judge]: [string, Check]): Promise<Finding[]> => {
    const verdicts = await Promise.resolve()
      .then(judge)
      .catch((error: unknown) => [problemOf(error)]);
    return verdicts.map((verdict) => ({ check, ...verdict }));
  };
  return (await Promise.all(Object.entries(checks).map(run))).flat();
}

export function isProblem({ level }: Verdict): boolean {
  return level === 'problem';
}

export function refusal(findings: Finding[]): PcloudError {
  const problems = findings.filter(isProblem);
  const count = problems.length === 1 ? 'a problem stands' : `${problems.length} problems stand`;
  return new PcloudError(
    'refused',
    [`${count} in the way:`, ...problems.map(({ found, remedy }) => `- ${found}\n  ${remedy}`)].join('\n'),
    'Nothing was changed. `pcloud doctor` runs these checks alone.',
  );
}

/** Names the first few. */
export function some(names: string[]): string {
  return names.length > 6 ? `${names.slice(0, 5).join(', ')} and ${names.length - 5} more` : names.join(', ');
}
