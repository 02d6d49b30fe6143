import { commitOf, type Kustomization } from '../../flux/objects.ts';
import { kinds } from '../../kube/kinds.ts';
import { conditionOf } from '../../kube/objects.ts';
import { unitsApplying } from '../../plan/undo/appliers.ts';
import type { Job } from '../job.ts';
import { openSession } from '../session.ts';
import { openUndoTarget } from './undo-target.ts';

export interface Change {
  revision: string;
  time: string;
  author: string;
  email: string;
  change: string;
  /** Whether this is the commit that Flux applied last. */
  live: boolean;
  /** Only for the live change and those after it. */
  state?: string;
}

/** Newest first. */
export async function listChanges(job: Job, environment?: string, limit?: number): Promise<Change[]> {
  const session = await openSession(job);
  const { repo, head, root } = await openUndoTarget(session, environment);
  const [commits, units] = await Promise.all([
    session.repo(repo).log({ from: head }),
    session.kube.list<Kustomization>(kinds.Kustomization, { namespace: root.namespace }),
  ]);
  const appliedBy = (unit?: Kustomization): string => commitOf(unit?.status?.lastAppliedRevision ?? '');
  const positionOf = (unit: string): number => {
    const applied = appliedBy(units.find(({ metadata }) => metadata.name === unit));
    return commits.findIndex(({ id }) => id === applied);
  };
  let liveIndex = positionOf(root.name);
  // An environment's unit has a source of its own, and so can be ahead of the platform's root.
  while (environment === undefined && liveIndex > 0) {
    const next = commits[liveIndex - 1]!;
    const paths = await session.repo(repo).changedPaths(next.parents[0], next.id);
    const positions = unitsApplying(paths).map(positionOf);
    if (positions.some((position) => position < 0 || position >= liveIndex)) break;
    liveIndex--;
  }
  const live = commits[liveIndex]?.id;
  // The root applies only the list of units, and each of those can refuse a commit by itself.
  const behind = units
    .filter((unit) => appliedBy(unit) !== live && conditionOf(unit, 'Ready')?.status === 'False')
    .map(({ metadata }) => metadata.name);
  const liveState = behind.length > 0 ? `live, except in ${behind.join(', ')}` : 'live';
  return commits.slice(0, limit).map(({ id, time, author, message }, index) => ({
    revision: id,
    time: time.toISOString().replace('.000', ''),
    author: author.name,
    email: author.email,
    change: message.split('\n')[0]!,
    live: id === live,
    state: id === live ? liveState : index < liveIndex ? 'not applied' : undefined,
  }));
}
