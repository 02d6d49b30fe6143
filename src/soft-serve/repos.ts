import { createHash, randomUUID } from 'node:crypto';
import { PcloudError } from '../model/errors.ts';
import type { SshConnection } from '../ssh/connection.ts';
import { ask, confirm, field } from './command.ts';
import { removeOtherGrants } from './grants.ts';
import { readUser } from './users.ts';

/**
 * Without our chart's guards any user can create a repo under a free name, and the server hides the owner of
 * an empty one. So before creating a repo we leave a witness that only an admin can make: an admin account
 * with no key, named after the repo and the random description that it is about to get.
 */
function witnessName(repo: string, description: string): string {
  return `repo-witness-${createHash('sha256').update(`${repo}\n${description}`).digest('hex').slice(0, 32)}`;
}

export async function ensurePrivateRepo(connection: SshConnection, repo: string): Promise<void> {
  const info = await ask(connection, ['repo', 'info', repo], 'missing', 'empty');
  if (info.refusal === 'missing') {
    if (!(await createRepo(connection, repo))) return ensureAdoptable(connection, repo, undefined);
    return requirePrivateRepo(connection, repo);
  }
  return ensureAdoptable(connection, repo, field(info, 'Owner'));
}

/** Pushing to a free name would make a public repo. */
export async function requirePrivateRepo(connection: SshConnection, repo: string): Promise<void> {
  const { lines, refusal } = await ask(connection, ['repo', 'private', repo], 'missing');
  if (refusal) {
    throw new PcloudError(
      'not-found',
      `the git server has no repo ${repo}`,
      'Check the name, and that this is the right cluster.',
    );
  }
  if (lines[0] !== 'true') throw notOurs(repo, 'is public');
}

export async function removeRepo(connection: SshConnection, repo: string): Promise<void> {
  // The witness goes first: left behind, it would vouch for a copy made by someone who had read the description.
  const witness = await readWitnessName(connection, repo);
  if (witness) await ask(connection, ['user', 'delete', witness], 'missing');
  // Our chart lets nobody delete a repo that has a grant.
  await removeOtherGrants(connection, repo, []);
  await ask(connection, ['repo', 'delete', repo], 'missing');
  const { refusal } = await ask(connection, ['repo', 'private', repo], 'missing');
  confirm(refusal === 'missing', `delete the repo ${repo}`);
}

/** False if someone else took the name first. */
async function createRepo(connection: SshConnection, repo: string): Promise<boolean> {
  const description = `Made by pcloud (${randomUUID()})`;
  const witness = witnessName(repo, description);
  await ask(connection, ['user', 'create', witness, '--admin']);
  const words = ['repo', 'create', repo, '--private', '--description', description];
  const { refusal } = await ask(connection, words, 'duplicate');
  if (refusal) await ask(connection, ['user', 'delete', witness], 'locked');
  return !refusal;
}

async function ensureAdoptable(connection: SshConnection, repo: string, owner?: string): Promise<void> {
  await requirePrivateRepo(connection, repo);
  const voucher = owner ?? (await readWitnessName(connection, repo));
  if (voucher && (await readUser(connection, voucher))?.admin) return;
  throw notOurs(repo, owner ? `belongs to ${owner}, who is not an admin` : 'was not made by pcloud');
}

async function readWitnessName(connection: SshConnection, repo: string): Promise<string | undefined> {
  const { lines, refusal } = await ask(connection, ['repo', 'description', repo], 'missing');
  return refusal ? undefined : witnessName(repo, lines.join('\n'));
}

function notOurs(repo: string, reason: string): PcloudError {
  return new PcloudError(
    'refused',
    `the repo ${repo} on the git server ${reason}, so pcloud will not use it`,
    'Choose another name, or save what you need from the repo and delete it with `repo delete` over SSH.',
  );
}
