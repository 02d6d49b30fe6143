import { stripVTControlCharacters } from 'node:util';
import { PcloudError } from '../../model/errors.ts';
import type { CommitInfo } from '../../model/repo-files.ts';
import type { Reversal } from '../../plan/undo/restore-files.ts';
import { carryOut, type Outcome } from '../carry-out.ts';
import type { Job } from '../job.ts';
import { dnsTokenSource } from '../platform/dns-token.ts';
import { openSession } from '../session.ts';
import { planEnvironmentRollback } from './environment-rollback.ts';
import { planPlatformRollback } from './platform-rollback.ts';
import { openUndoTarget, type UndoTarget } from './undo-target.ts';

export interface RollbackWish {
  environment?: string;
  /** Default: the commit before the last. */
  to?: string;
  dnsTokenFile?: string;
}

const trailer = 'Rolled-back-to: ';

export interface RolledBack {
  target: string;
  notes: string[];
  /** Set if the last change was this very rollback: the revisions that undo it, and that go one further back. */
  repeated?: { undo: string; further?: string };
}

/** Without `to`, a rollback is finished, never undone: nothing tells a second wish from a second try. */
export async function rollBack(job: Job, wish: RollbackWish): Promise<Outcome<RolledBack>> {
  const session = await openSession(job);
  const undo = await openUndoTarget(session, wish.environment);
  const repo = session.repo(undo.repo);
  const commitAt = async (from: string): Promise<CommitInfo> => (await repo.log({ from, limit: 1 }))[0]!;
  const last = await commitAt(undo.head);
  const target = await commitAt(
    wish.to === undefined ? (rolledBackTo(last) ?? parentOf(last)) : await repo.resolve(wish.to),
  );
  const isResumed = target.id === rolledBackTo(last);
  const isLastOnly = !isResumed && target.id === last.parents[0];

  const summary = isLastOnly ? `Undo ${describe(last)}` : `Go back to ${describe(target)}`;
  const reversal: Reversal = {
    files: repo.at(target.id),
    paths: await repo.changedPaths(target.id, undo.head),
    pendingPaths: isResumed ? await repo.changedPaths(last.parents[0], undo.head) : [],
    message: `${summary}\n\n${trailer}${target.id}`,
  };
  const dnsToken = dnsTokenSource(job, wish.dnsTokenFile);
  const repeated = isResumed ? { undo: parentOf(last), further: target.parents[0] } : undefined;
  if (repeated) job.note(`The last change is a rollback to ${describe(target)}. This finishes it.`);
  return carryOut(session, async () => {
    const {
      plan,
      result: notes,
      confirmation,
    } = wish.environment === undefined
      ? await planPlatformRollback(session, reversal, dnsToken)
      : await planEnvironmentRollback(session, wish.environment, reversal);
    if (session.heads.get(undo.repo) !== undo.head) throw overtaken(undo);
    const commits = plan.flat().some((action) => action.type === 'commit' && action.repo === undo.repo);
    if (!commits && wish.to === undefined && !isResumed) throw nothingToUndo(last, notes, wish);
    const question = [...notes, `${summary} in ${undo.repo}?`, confirmation?.question]
      .filter(Boolean)
      .join('\n');
    return { plan, result: { target: describe(target), notes, repeated }, confirmation: { question } };
  });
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

function nothingToUndo(last: CommitInfo, notes: string[], { environment }: RollbackWish): PcloudError {
  const elsewhere = environment
    ? 'for a change of domain, leave out --env'
    : 'for a change to an app, give --env';
  return new PcloudError(
    'refused',
    [`the last change, ${describe(last)}, holds nothing that a rollback may undo`, ...notes].join('\n'),
    `Keys, access, secret values, addresses and upgrade hooks stay as they are. To go further back, give --to a revision from \`pcloud history\`; ${elsewhere}.`,
  );
}

function overtaken({ repo }: UndoTarget): PcloudError {
  return new PcloudError(
    'refused',
    `someone pushed to ${repo} in the meantime, and the rollback would undo their change too`,
    'Look at `pcloud history`, then run the command again.',
  );
}
