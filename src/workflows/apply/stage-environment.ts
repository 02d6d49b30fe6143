import { isDeepStrictEqual } from 'node:util';
import { kinds } from '../../kube/kinds.ts';
import { isTrue, type LiveObject } from '../../kube/objects.ts';
import { environmentRoot } from '../../model/flux-objects.ts';
import { environmentRepo } from '../../model/names.ts';
import type { EnvironmentRecord } from '../../model/records.ts';
import { settingsDifference } from '../../plan/apply/difference.ts';
import { settingsLeftOut, wantedRecord } from '../../plan/apply/settings.ts';
import { checkNotReserved } from '../../plan/apps/neighbours.ts';
import { addEnvironment, startRepo } from '../../plan/environments/create.ts';
import { formerRecord } from '../../plan/environments/former.ts';
import {
  contextOf,
  domainOf,
  findEnvironment,
  readableEnvironments,
  readEnvironment,
  refuseIfDeleting,
} from '../../plan/environments/records.ts';
import {
  awaitEnvironmentUnit,
  awaitPlatformRoot,
  awaitPrefixHolders,
  reservedPrefixes,
  writeEnvironment,
} from '../../plan/environments/unit.ts';
import { userEffects } from '../../plan/git-users.ts';
import type { Action, Plan } from '../../plan/plan.ts';
import { needsOperator } from '../access/colleague.ts';
import { checkNamespaceIsFree, generateEnvironmentKeys } from '../environments/create.ts';
import { checkQuotaFits } from '../environments/quota.ts';
import {
  environmentDraft,
  environmentIdentities,
  fetchIfPresent,
  openEnvironment,
  openPlatform,
  type OpenEnvironment,
} from '../open-repos.ts';
import type { Session } from '../session.ts';
import { stageShares } from './stage-shares.ts';
import type { Wish } from './wish.ts';

/** An environment as the file wants it, in the drafts. */
export interface StagedEnvironment extends OpenEnvironment {
  isNew: boolean;
  /** Whether the apps' host names change. */
  moves: boolean;
  difference: string;
  /** What the environment has and the file leaves out. */
  leftOut: { settings: string[]; shares: string[] };
  /** Puts the platform's part around the environment's commit and what goes before it. Call it last. */
  planWith: (before: Plan, commit: Action[]) => Promise<Plan>;
}

export async function stageEnvironment(session: Session, wish: Wish): Promise<StagedEnvironment> {
  if (session.colleague) return stageAsColleague(session, wish);
  const { name, settings, shares, apps } = wish.file;
  const repo = environmentRepo(session.marker.repo, name);
  const [platform, files, link] = await Promise.all([
    openPlatform(session),
    fetchIfPresent(session, repo),
    session.observer.get<LiveObject>({ ...kinds.GitRepository, ...environmentRoot(name) }),
  ]);
  const present = await findEnvironment(platform, name);
  const isEmpty = files.head === undefined;
  if (present) refuseIfDeleting(present);
  const start: EnvironmentRecord =
    present ?? ((!isEmpty && (await formerRecord(platform, name))) || { name });
  const wanted = wantedRecord(start, settings, wish.prune);
  if (!isDeepStrictEqual(present?.quota, wanted.quota))
    await checkQuotaFits(session.kube, name, wanted.quota);
  if (!present) {
    await checkNamespaceIsFree(session, name);
    const reserved = reservedPrefixes(name, await readableEnvironments(platform)).join();
    for (const app of apps.keys()) checkNotReserved(app, reserved);
  }

  // Until Flux has read the repo, an earlier run may have ended anywhere in the creation.
  const isLinked = present && !isEmpty && link && isTrue(link, 'Ready');
  const user = isLinked
    ? undefined
    : await addEnvironment(
        platform,
        await environmentDraft(repo, files, []),
        wanted,
        await generateEnvironmentKeys(name),
      );
  if (isLinked && !isDeepStrictEqual(present, wanted)) await writeEnvironment(platform, wanted);
  const newPasswords = await stageShares(session, platform, wish);

  const record = await readEnvironment(platform, name);
  const identities = await environmentIdentities(platform, name);
  const draft = await environmentDraft(repo, files, identities);
  await startRepo(draft);

  async function planWith(before: Plan, commit: Action[]): Promise<Plan> {
    // The first app on an SMB share renders the known environments again, and this one is not known yet.
    if (!present && shares.size > 0) await writeEnvironment(platform, await readEnvironment(platform, name));
    const own = platform.draft.commit(`${present ? 'Change' : 'Create'} the environment ${name}`);
    const applied = awaitEnvironmentUnit(platform, name);
    if (!user) return [own, applied, ...before, commit];
    return [
      { type: 'server', title: `Create the repo ${repo}`, effects: [{ type: 'private-repo', repo }] },
      // This commit holds the key that opens the other one's secrets, so it lands first.
      own,
      [
        ...(isEmpty ? commit : []),
        { type: 'server', title: 'Register the deploy key', effects: userEffects(user) },
        awaitPlatformRoot(platform.draft.repo.name),
      ],
      [applied, ...(await awaitPrefixHolders(platform, name))],
      ...before,
      isEmpty ? [] : commit,
    ];
  }

  return {
    context: contextOf(platform.cluster, record),
    draft,
    platform,
    ageIdentity: identities[0]!,
    isNew: !present,
    moves: !present || domainOf(platform.cluster, present) !== domainOf(platform.cluster, record),
    difference: settingsDifference(present, record, newPasswords),
    leftOut: {
      settings: settingsLeftOut(start, settings),
      shares: (record.shares ?? []).map((share) => share.name).filter((share) => !shares.has(share)),
    },
    planWith,
  };
}

async function stageAsColleague(session: Session, { file }: Wish): Promise<StagedEnvironment> {
  const environment = await openEnvironment(session, file.name);
  const { domain = environment.context.domain, ...others } = file.settings;
  if (domain !== environment.context.domain || Object.keys(others).length + file.shares.size > 0)
    throw needsOperator('apply a file that has an owner, a quota, shares or another domain');
  return {
    ...environment,
    isNew: false,
    moves: false,
    difference: '',
    leftOut: { settings: [], shares: [] },
    planWith: (before, commit) => Promise.resolve([...before, commit]),
  };
}
