import { credentialPath, memberNames } from '../../plan/fleet/records.ts';
import { withAccess, type Readers } from '../../plan/keys/operators.ts';
import type { Plan } from '../../plan/plan.ts';
import type { Platform } from '../../plan/platform/state.ts';
import type { StepContext } from '../../steps/step.ts';
import { carryOutInStep } from '../carry-out.ts';
import { openPlatform } from '../open-repos.ts';
import type { Clusters } from './clusters.ts';
import type { LeftFiles } from './key-job.ts';

export interface ReadersChange {
  message: string;
  change: (present: Readers) => Readers;
  left: LeftFiles;
}

/**
 * Changes the operators or the recovery key in the platform repo, then in the repos of the fleet, and encrypts
 * their secrets to match. All of those are on one git server, so no member has to answer.
 */
export async function changeReaders(
  clusters: Clusters,
  wish: ReadersChange,
  context: StepContext,
): Promise<void> {
  const { hub, fleet } = clusters;
  await carryOutInStep(hub, context, async () => planReaders(await openPlatform(hub), wish));
  const names = await memberNames(await fleet.read());
  if (names.length === 0) return;

  const { access } = await openPlatform(hub);
  const follow = (name: string): Promise<boolean> =>
    carryOutInStep(hub, context, async () => {
      const platform = await fleet.platformOf(name);
      return platform ? planReaders(platform, { ...wish, change: () => access }) : [];
    });
  await Promise.all(names.map(follow));
  await fleet.change(wish.message, async (draft) => {
    for (const path of names.map(credentialPath)) await draft.resealSecret(path);
  });
}

export async function planReaders(before: Platform, { message, change, left }: ReadersChange): Promise<Plan> {
  const { operators, recoveryRecipient } = change(before.access);
  const { platform, left: paths } = await withAccess(before, {
    ...before.access,
    operators,
    recoveryRecipient,
  });
  left.add(platform.draft.repo.name, paths);
  return platform.draft.commit(message);
}
