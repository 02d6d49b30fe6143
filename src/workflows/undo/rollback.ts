import { stripVTControlCharacters } from 'node:util';
import { PcloudError } from '../../model/errors.ts';
import type { CommitInfo } from '../../model/repo-files.ts';
import type { Reversal } from '../../plan/undo/restore-files.ts';
import { carryOut, type Outcome } from '../carry-out.ts';
import type { Job } from '../job.ts';
import { dnsTokenSource } from '../platform/dns-token.ts';
import { openSession, type Session } from '../session.ts';
import { planEnvironmentRollback } from './environment-rollback.ts';
import { planPlatformRollback } from './platform-rollback.ts';
import { openUndoTarget, type UndoTarget } from './undo-target.ts';

export interface RollbackWish {
  environment?: string;
  /** Default: the commit before the last. */
  to?: string;
  dnsTokenFile?: string;
}

/** On the root Kustomization until a rollback is healthy, so that a second run does not undo the first. */
const underWay = 'pcloud/rolling-back-from';
const trailer = 'Rolled-back-to: ';

export async function rollBack(
  job: Job,
  wish: RollbackWish,
): Promise<Outcome<{ target: string; notes: string[] }>> {
  const session = await openSession(job);
  const undo = await openUndoTarget(session, wish.environment);
  const repo = session.repo(undo.repo);
  const commitAt = async (from: string): Promise<CommitInfo> => (await repo.log({ from, limit: 1 }))[0]!;
  const last = await commitAt(undo.head);
  const unfinished = await unfinishedTarget(session, undo, last);
  const target = await commitAt(
    wish.to === undefined ? (unfinished ?? parentOf(last)) : await repo.resolve(wish.to),
  );
  const isResumed = target.id === rolledBackTo(last) && (wish.to !== undefined || unfinished !== undefined);
  const isLastOnly = !isResumed && target.id === last.parents[0];

  const summary = isLastOnly ? `Undo ${describe(last)}` : `Go back to ${describe(target)}`;
  const reversal: Reversal = {
    files: repo.at(target.id),
    paths: await repo.changedPaths(target.id, undo.head),
    pendingPaths: isResumed ? await repo.changedPaths(last.parents[0], undo.head) : [],
    message: `${summary}\n\n${trailer}${target.id}`,
  };
  const dnsToken = dnsTokenSource(job, wish.dnsTokenFile);
  const outcome = await carryOut(session, async () => {
    const {
      plan,
      result: notes,
      confirmation,
    } = wish.environment === undefined
      ? await planPlatformRollback(session, reversal, dnsToken)
      : await planEnvironmentRollback(session, wish.environment, reversal);
    if (session.heads.get(undo.repo) !== undo.head) throw overtaken(undo);
    const commits = plan.flat().some((action) => action.type === 'commit' && action.repo === undo.repo);
    if (!commits && wish.to === undefined && !isResumed) throw nothingToUndo(last, notes);
    if (commits && !isResumed) await markUnderWay(session, undo, undo.head);
    const question = [...notes, `${summary} in ${undo.repo}?`, confirmation?.question]
      .filter(Boolean)
      .join('\n');
    return { plan, result: { target: describe(target), notes }, confirmation: { question } };
  });
  await markUnderWay(session, undo, null);
  return outcome;
}

async function unfinishedTarget(
  { kube, colleague }: Session,
  { root }: UndoTarget,
  last: CommitInfo,
): Promise<string | undefined> {
  const target = rolledBackTo(last);
  // A colleague cannot mark the root, so for them the last rollback always counts as unfinished.
  if (colleague) return target;
  return target && (await kube.get(root))?.metadata.annotations?.[underWay] === last.parents[0]
    ? target
    : undefined;
}

async function markUnderWay(
  { kube, job, colleague }: Session,
  { root }: UndoTarget,
  from: string | null,
): Promise<void> {
  if (job.dryRun || colleague || !(await kube.get(root))) return;
  await kube.patch(root, { metadata: { annotations: { [underWay]: from } } });
}

function rolledBackTo({ message }: CommitInfo): string | undefined {
  return new RegExp(`^${trailer}([0-9a-f]{40})$`, 'm').exec(message)?.[1];
}

function parentOf(commit: CommitInfo): string {
  if (commit.parents[0]) return commit.parents[0];
  throw new PcloudError('refused', `there is nothing before ${describe(commit)}`, 'Nothing was changed.');
}

function describe({ id, message }: CommitInfo): string {
  return `${id.slice(0, 7)} (${stripVTControlCharacters(message.split('\n')[0]!)})`;
}

function nothingToUndo(last: CommitInfo, notes: string[]): PcloudError {
  return new PcloudError(
    'refused',
    [`the last change, ${describe(last)}, holds nothing that a rollback may undo`, ...notes].join('\n'),
    'Keys, access, secret values, addresses and upgrade hooks stay as they are. To go further back, give --to a revision from `pcloud history`; for a change to an app, give --env.',
  );
}

function overtaken({ repo }: UndoTarget): PcloudError {
  return new PcloudError(
    'refused',
    `someone pushed to ${repo} in the meantime, and the rollback would undo their change too`,
    'Look at `pcloud history`, then run the command again.',
  );
}
