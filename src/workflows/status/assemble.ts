// Joins what the cluster and the git server said into one report.
import { describeProblem } from '../../health/problem.ts';
import type { PcloudError } from '../../model/errors.ts';
import { environmentRepo } from '../../model/names.ts';
import { condition, unitConditions } from './conditions.ts';
import { withCluster, withoutCluster } from './connections.ts';
import type { GitAnswer } from './git-heads.ts';
import { type StatusReport, type UnitStatus, unitsIn } from './report.ts';
import type { Target } from './target.ts';
import type { Branch, Leaf, Tree } from './tree.ts';

/** The git server starts a process for each repo that it is asked about. */
const MOST_ENVIRONMENTS_ASKED = 20;

export function reposToAsk({ marker, environment: only }: Target, environments: string[]): string[] {
  const asked = environments.length <= MOST_ENVIRONMENTS_ASKED ? environments : [];
  return [...(only ? [] : [marker.repo]), ...asked.map((name) => environmentRepo(marker.repo, name))];
}

export function assemble({ kube, marker }: Target, tree: Tree, git: GitAnswer): StatusReport {
  const { conditions, problems } = withCluster(git.failure);
  const family = (branch: Branch, repo: string): [UnitStatus, UnitStatus[]] => {
    const head = git.heads.get(repo);
    const [own, children] = [statusOf(branch, head), branch.children.map((child) => statusOf(child, head))];
    return [{ ...own, healthy: own.healthy && children.every(({ healthy }) => healthy) }, children];
  };
  const platform = tree.platform && family(tree.platform, marker.repo);
  return concluded({
    context: kube.context,
    healthy: false,
    conditions,
    ...tree,
    problems: [...problems, ...tree.problems],
    platform: platform && { ...platform[0], units: platform[1] },
    environments: tree.environments.map((branch) => {
      const [own, apps] = family(branch, environmentRepo(marker.repo, branch.name));
      return { ...own, domain: branch.domain, suspended: branch.suspended, apps };
    }),
  });
}

export function reportWithoutCluster(failure: PcloudError): StatusReport {
  return concluded({
    healthy: false,
    ...withoutCluster(failure),
    environments: [],
    addresses: [],
    volumes: [],
    disks: [],
  });
}

function statusOf(leaf: Leaf, head: string | undefined): UnitStatus {
  const { name, phase, reason, problem, urls, live, fetched, followsOwnRepo } = leaf;
  const status: Omit<UnitStatus, 'conditions'> = {
    name,
    phase,
    healthy: phase === 'Ready' && !problem,
    reason,
    commit:
      head && followsOwnRepo
        ? { git: head, gitFrom: 'server', live }
        : { git: fetched, gitFrom: 'flux', live },
    urls,
    problems: problem ? [problem] : [],
  };
  return { ...status, conditions: unitConditions(status) };
}

function concluded(report: StatusReport): StatusReport {
  const [problem] = report.problems;
  const [name, unit] =
    unitsIn(report).find(([, each]) => each.phase !== 'Ready' || each.problems.length > 0) ?? [];
  const readiness = problem
    ? condition('Ready', 'False', problem.fault, describeProblem(problem))
    : unit
      ? condition('Ready', 'False', unit.problems[0]?.fault ?? unit.phase, `${name}: ${unit.reason}`)
      : condition('Ready', 'True', 'Ready');
  return { ...report, healthy: readiness.status === 'True', conditions: [readiness, ...report.conditions] };
}
