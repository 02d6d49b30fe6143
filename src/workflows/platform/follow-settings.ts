import { isDeepStrictEqual } from 'node:util';
import { messageOf, PcloudError } from '../../model/errors.ts';
import type { ClusterRecord, EnvironmentRecord } from '../../model/records.ts';
import { Draft } from '../../plan/draft.ts';
import {
  contextOf,
  domainOf,
  environmentRecordPath,
  readableEnvironments,
} from '../../plan/environments/records.ts';
import { awaitEnvironmentUnit } from '../../plan/environments/unit.ts';
import { originalOf } from '../../plan/generated-files.ts';
import type { Action, Plan } from '../../plan/plan.ts';
import { appliedCluster, type Platform } from '../../plan/platform/state.ts';
import { awaitPlatform } from '../../plan/platform/waits.ts';
import { planRerender } from '../environments/rerender.ts';
import type { Session } from '../session.ts';

/** A record that was in force, and the commit that brought it. */
interface Past {
  commit: string;
  cluster?: ClusterRecord;
}

/**
 * What comes after the platform's commit: the waits for the units that hold `paths` (by default, for all),
 * then the commits and the waits of the apps that depend on what changed.
 */
export async function planFollowing(session: Session, platform: Platform, paths?: string[]): Promise<Plan> {
  const records = (await readableEnvironments(platform)).filter(({ deletion }) => !deletion);
  const past = await pastRecords(session, platform);
  const apps = await Promise.all(records.map((record) => planApps(session, platform, record, past, paths)));
  const affected = records.filter(
    ({ name }, index) =>
      apps[index]!.length > 0 || paths?.some((path) => path.startsWith(`environments/${name}/`)),
  );
  if (paths?.length === 0 && affected.length === 0) return [];
  const stageOf = (action: Action): number =>
    action.type !== 'wait' ? 0 : action.depth === 'applied' ? 1 : 2;
  return [
    ...awaitPlatform(platform.cluster, paths),
    // A namespace must allow its new domain before an app asks for it.
    affected.map(({ name }) => awaitEnvironmentUnit(platform, name)),
    ...[0, 1, 2].map((stage) => apps.flat().filter((action) => stageOf(action) === stage)),
  ];
}

async function planApps(
  session: Session,
  platform: Platform,
  record: EnvironmentRecord,
  past: Past[],
  paths: string[] = [],
): Promise<Action[]> {
  const { name } = record;
  const differs = (earlier?: Past): boolean =>
    earlier?.cluster !== undefined &&
    !isDeepStrictEqual(contextOf(earlier.cluster, record), contextOf(platform.cluster, record));
  const isLastCommit = past[0]?.commit === platform.draft.repo.files.head;
  // With the second, an earlier run has pushed the settings and may have been stopped before the apps were healthy.
  const isDue = differs(past[0]) || (isLastCommit && paths.length === 0 && differs(past[1]));
  const isAffected = isDue || paths.includes(environmentRecordPath(name));
  if (!isAffected && !past.some(differs)) return [];

  try {
    const { plan, apps } = await planRerender(session, platform, name, "Follow the platform's settings");
    const actions = plan.flat();
    if (!isDue && !actions.some(({ type }) => type === 'commit')) return [];
    const domain = domainOf(platform.cluster, record);
    for (const app of apps.filter(({ record: { hosts } }) =>
      hosts.some((host) => !`.${host}`.endsWith(`.${domain}`)),
    ))
      session.job.note(
        `${app.name} in ${name} names its own hosts. Move them under ${domain} in its values or files.`,
      );
    return actions.map((action) =>
      action.type === 'wait' && action.depth === 'healthy'
        ? { ...action, title: `${action.title} in ${name}` }
        : action,
    );
  } catch (error) {
    if (isAffected || !(error instanceof PcloudError)) throw error;
    session.job.note(`The apps of ${name} stay as they are: ${messageOf(error)}`);
    return [];
  }
}

/** Newest first. */
async function pastRecords(session: Session, { draft: { repo: view } }: Platform): Promise<Past[]> {
  const repo = session.repo(view.name);
  const commits = await repo.log({ from: view.files.head!, path: originalOf('cluster.yaml') });
  return Promise.all(
    commits.map(async ({ id }) => ({
      commit: id,
      cluster: await appliedCluster(new Draft({ ...view, files: repo.at(id) })).catch(() => undefined),
    })),
  );
}
