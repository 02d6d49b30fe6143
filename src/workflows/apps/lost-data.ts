import { kinds } from '../../kube/kinds.ts';
import type { RepoFiles } from '../../model/repo-files.ts';
import { readKeptData } from '../../plan/apps/kept-data.ts';
import { dataFolder } from '../../plan/apps/kept-secrets.ts';
import { Draft } from '../../plan/draft.ts';
import { restoreFiles } from '../../plan/undo/restore-files.ts';
import type { Session } from '../session.ts';
import { belongsTo, claimsOf, isFromFlux } from './live-objects.ts';
import type { OpenApps } from './open-apps.ts';

/** The last commit that had a file or folder of `data/`, if a hand edit deleted it. What pcloud deletes is meant to go. */
export async function beforeLoss(
  session: Session,
  { repo: view }: Draft,
  path: string,
): Promise<RepoFiles | undefined> {
  const repo = session.repo(view.name);
  const [removal] = await repo.log({ from: view.files.head!, path, limit: 1 });
  return removal?.parents[0] && !removal.byPcloud ? repo.at(removal.parents[0]) : undefined;
}

/** A `git revert` of an install takes `data/` along, and new secrets would not open the volumes that stayed. */
export async function recoverData(
  session: Session,
  { draft, context }: Pick<OpenApps, 'draft' | 'context'>,
  name: string,
): Promise<void> {
  const folder = dataFolder(name);
  if (draft.repo.files.head === undefined || (await draft.filesUnder(folder)).length > 0) return;
  const app = { environment: context.name, name };
  const live = await session.observer.list(kinds.PersistentVolumeClaim, context.name);
  // Spares a first install the walk through the history.
  if (live.every((claim) => isFromFlux(claim) && !belongsTo(app, claim))) return;
  const files = await beforeLoss(session, draft, folder);
  if (!files) return;
  const kept = await readKeptData(new Draft({ ...draft.repo, files }), name);
  const claims = await claimsOf(session.observer, app, kept);
  if (claims.length > 0)
    await restoreFiles(draft, { files, paths: await files.filesUnder(folder) }, () => false);
}
