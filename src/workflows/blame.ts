import { commitOf, type Kustomization } from '../flux/objects.ts';
import type { Repo } from '../git/repo.ts';
import { kinds } from '../kube/kinds.ts';
import { hasCode, PcloudError } from '../model/errors.ts';
import type { CommitInfo } from '../model/repo-files.ts';
import { culpritsOf, isWithin, withRepoPaths, type FileChange } from '../plan/culprits.ts';
import { BrokenFileError } from '../plan/draft.ts';
import type { UnitWait } from '../plan/plan.ts';
import type { Session } from './session.ts';

const mostSuspects = 100;
const mostShown = 5;

/** Adds to the error of a file that pcloud cannot read the commit that last changed that file. */
export async function withFileBlame(session: Session, error: unknown): Promise<unknown> {
  if (!(error instanceof BrokenFileError)) return error;
  const { repo, path } = error;
  const from = session.heads.get(repo);
  const [commit] = from ? await session.repo(repo).log({ from, path, limit: 1 }) : [];
  if (!commit) return error;
  return new PcloudError(
    error.code,
    `${error.message}\n${describeChange({ path, commit })}`,
    `${howToFix(session, repo)}, then run the same command again.`,
  );
}

/** Adds to Flux's refusal of a unit the files and commits behind it, and what becomes of pcloud's own commit. */
export async function withUnitBlame(session: Session, wait: UnitWait, error: unknown): Promise<unknown> {
  if (!hasCode(error, 'broken-repo')) return error;
  const unit = await session.kube.get<Kustomization>({ ...kinds.Kustomization, ...wait.unit });
  const attempted = unit?.status?.lastAttemptedRevision;
  if (!attempted) return error;
  const applied = unit.status?.lastAppliedRevision;
  const folder = unit.spec.path ?? '.';
  const changes = await changesSince(
    session.repo(wait.repo),
    commitOf(attempted),
    applied && commitOf(applied),
  );
  const culprits = culpritsOf(error.message, folder, changes);
  if (culprits.length === 0) return error;

  const own = changes.find(({ commit, path }) => commit.byPcloud && isWithin(folder, path))?.commit;
  const isHeldUp = own && culprits.every(({ commit }) => !commit.byPcloud);
  const lines = [
    withRepoPaths(error.message),
    `The likely cause, in the repo ${wait.repo}:`,
    ...culprits.slice(0, mostShown).map((change) => `- ${describeChange(change)}`),
    ...(culprits.length > mostShown ? [`- and ${culprits.length - mostShown} more`] : []),
    ...(isHeldUp ? [`pcloud's own ${describeCommit(own)} is pushed, and applies once that is fixed.`] : []),
  ];
  return new PcloudError(error.code, lines.join('\n'), `${howToFix(session, wait.repo)}.`);
}

/** Newest first, along both sides of a merge. A merge answers only for what differs from every parent. */
async function changesSince(repo: Repo, head: string, applied: string | undefined): Promise<FileChange[]> {
  const changes: FileChange[] = [];
  const found = new Set([head]);
  for (const id of found) {
    if (found.size > mostSuspects) break;
    if (applied && (await repo.contains(applied, id))) continue;
    const commit = (await repo.log({ from: id, limit: 1 }))[0]!;
    const [parent, ...merged] = commit.parents;
    const textAt = async (at: string | undefined, path: string): Promise<string> =>
      (at && (await repo.at(at).read(path))?.toString()) ?? '';
    const againstMerged = await Promise.all(merged.map((other) => repo.changedPaths(other, id)));
    for (const path of await repo.changedPaths(parent, id)) {
      if (!againstMerged.every((paths) => paths.includes(path))) continue;
      changes.push({ commit, path, before: await textAt(parent, path), after: await textAt(id, path) });
    }
    for (const each of commit.parents) found.add(each);
  }
  return changes;
}

function describeChange({ path, commit }: Pick<FileChange, 'path' | 'commit'>): string {
  return `${path} was changed by ${commit.author.name} in ${describeCommit(commit)}`;
}

function describeCommit({ id, message }: CommitInfo): string {
  return `commit ${id.slice(0, 7)} "${message.split('\n')[0]}"`;
}

function howToFix({ marker }: Session, repo: string): string {
  const flag = repo === marker.repo ? '' : ` --env ${repo.slice(marker.repo.length + 1)}`;
  return `Fix or revert it in a checkout (\`pcloud clone${flag} DIR\`) and push`;
}
