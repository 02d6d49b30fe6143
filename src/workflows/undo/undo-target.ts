import { environmentRoot, platformRoot } from '../../model/flux-objects.ts';
import { kinds } from '../../kube/kinds.ts';
import { PcloudError } from '../../model/errors.ts';
import type { ObjectRef } from '../../model/objects.ts';
import { needsOperator } from '../access/colleague.ts';
import { fetchIfPresent, openEnvironment } from '../open-repos.ts';
import type { Session } from '../session.ts';

/** The repo whose past is in question. */
export interface UndoTarget {
  repo: string;
  head: string;
  /** The Kustomization that applies it. */
  root: ObjectRef;
}

/** Reads no record of the platform's own repo, since the change to undo may have broken one. */
export async function openUndoTarget(session: Session, environment?: string): Promise<UndoTarget> {
  if (environment !== undefined) {
    const { name: repo, files } = (await openEnvironment(session, environment)).draft.repo;
    return { repo, head: files.head!, root: { ...kinds.Kustomization, ...environmentRoot(environment) } };
  }
  if (session.colleague) throw needsOperator('open the platform repo');
  const { repo } = session.marker;
  const { head } = await fetchIfPresent(session, repo);
  if (head) return { repo, head, root: { ...kinds.Kustomization, ...platformRoot } };
  throw new PcloudError(
    'not-found',
    `the git server has no platform repo ${repo}`,
    'If bootstrap was interrupted, run it again. If the server has lost its volume, `pcloud restore` refills it.',
  );
}
