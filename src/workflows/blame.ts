import { hasCode, PcloudError } from '../model/errors.ts';
import type { CommitInfo } from '../model/repo-files.ts';
import { BrokenFileError } from '../plan/draft.ts';
import type { Session } from './session.ts';

/** Adds to the error of an unreadable file the commit that last changed that file. */
export async function withBlame(session: Session, error: unknown): Promise<unknown> {
  if (!(error instanceof BrokenFileError) || !hasCode(error, 'broken-repo')) return error;
  const from = session.heads.get(error.repo);
  const [commit] = from ? await session.repo(error.repo).log({ from, path: error.path, limit: 1 }) : [];
  if (!commit) return error;
  return new PcloudError(error.code, `${error.message}\n${describeChange(error.path, commit)}`, error.hint);
}

function describeChange(path: string, { id, author, message }: CommitInfo): string {
  return `${path} was last changed by commit ${id.slice(0, 7)} of ${author.name}: ${message.split('\n')[0]}`;
}
