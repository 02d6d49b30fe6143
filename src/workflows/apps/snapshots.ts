import { ifAllowed } from '../../health/reader.ts';
import { kinds } from '../../kube/kinds.ts';
import { readKeptData } from '../../plan/apps/kept-data.ts';
import type { Plan } from '../../plan/plan.ts';
import type { PersistentVolume } from '../../plan/volumes/delete.ts';
import { isLonghornVolume, planSnapshots } from '../../plan/volumes/snapshot.ts';
import type { Confirmation } from '../job.ts';
import type { OpenEnvironment } from '../open-repos.ts';
import type { Session } from '../session.ts';
import { claimsOf } from './live-objects.ts';

/**
 * Goes before a commit that changes the version of these apps (see `changesVersion`), since no commit undoes
 * a migration. For a volume that cannot have a snapshot, the user is asked instead.
 */
export async function snapshotApps(
  { observer, kube }: Session,
  { context, draft }: Pick<OpenEnvironment, 'context' | 'draft'>,
  names: string[],
): Promise<{ plan: Plan; confirmation?: Confirmation }> {
  const claimsByApp = names.map(async (name) =>
    claimsOf(observer, { environment: context.name, name }, await readKeptData(draft, name)),
  );
  const claims = (await Promise.all(claimsByApp)).flat().filter(({ spec }) => spec.volumeName);
  const volumes = await Promise.all(
    claims.map(({ spec }) =>
      ifAllowed(kube.get<PersistentVolume>({ ...kinds.PersistentVolume, name: spec.volumeName! })),
    ),
  );
  const plan = planSnapshots(volumes.filter(isLonghornVolume), draft.repo.files.head!);
  const unprotected = claims
    .filter((_, index) => !isLonghornVolume(volumes[index]))
    .map(({ metadata }) => metadata.name);
  if (unprotected.length === 0) return { plan };
  const question =
    `Another version may migrate the data in ${unprotected.join(', ')}, ` +
    "and a snapshot needs Longhorn and an operator's rights. Go ahead without one?";
  return { plan, confirmation: { question } };
}
