import { PcloudError } from '../../model/errors.ts';
import { longhorn, metallb, softServe } from '../../plan/platform/components.ts';
import type { Session } from '../session.ts';
import type { Stage } from './stages.ts';

export type Stopped = Pick<Stage, 'name' | 'title'> & { environment?: string };

/** Without these, a commit may never reach the cluster. */
const carryCommits = ['flux', metallb.name, softServe.name];

/** Starts the message of each of the upgrade's commits to the platform repo. */
export function subjectOf({ title }: Stopped): string {
  return `Upgrade ${title}`;
}

/** Adds to a failure how to undo the step that it happened in. */
export async function withWayBack(
  session: Session,
  error: unknown,
  stopped: Stopped | undefined,
  backup?: string,
): Promise<unknown> {
  if (!(error instanceof PcloudError) || error.code === 'cancelled' || !stopped) return error;
  const lines = [
    error.hint,
    `The upgrade stopped at ${stopped.title}, and nothing after it was changed. \`pcloud upgrade\` carries on from there.`,
    ...(await wayBack(session, stopped)),
    ...(backup ? [`The repos as they were before: ${backup}`] : []),
  ];
  return new PcloudError(error.code, error.message, lines.join('\n'), { cause: error });
}

async function wayBack(session: Session, stopped: Stopped): Promise<string[]> {
  const { name = '', environment } = stopped;
  if (environment) return [`The way back: pcloud rollback --env ${environment}`];
  const repo = session.repo(session.marker.repo);
  const { head } = await repo.lastFetched();
  const [last] = head ? await repo.log({ from: head, limit: 1 }) : [];
  if (!last?.message.startsWith(subjectOf(stopped))) return [];
  if (name === longhorn.name && last.message.includes(' from '))
    return [
      'Longhorn cannot be downgraded. The way back is `pcloud restore` of an earlier backup, on an empty cluster.',
    ];
  return [
    `The way back: pcloud rollback --to ${last.parents[0]!.slice(0, 7)}`,
    ...(carryCommits.includes(name) ? ['If git or Flux is down: pcloud repair --undo'] : []),
  ];
}
