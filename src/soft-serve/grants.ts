import type { RepoAccess } from '../model/git-server.ts';
import type { SshConnection } from '../ssh/connection.ts';
import { ask, confirm } from './command.ts';

export async function ensureGrant(
  connection: SshConnection,
  repo: string,
  user: string,
  access: RepoAccess,
): Promise<void> {
  const add = ['repo', 'collab', 'add', repo, user, access];
  // The server neither shows nor changes the level of an existing grant. Nor is this grant read back: another
  // caller may be in the middle of replacing it, and will finish.
  if ((await ask(connection, add, 'duplicate')).refusal) {
    await ask(connection, ['repo', 'collab', 'remove', repo, user], 'missing');
    await ask(connection, add, 'duplicate');
    return;
  }
  confirm(await hasGrant(connection, repo, user), `give ${user} access to ${repo}`);
}

export async function removeGrant(connection: SshConnection, repo: string, user: string): Promise<void> {
  await ask(connection, ['repo', 'collab', 'remove', repo, user], 'missing');
  confirm(!(await hasGrant(connection, repo, user)), `end the access of ${user} to ${repo}`);
}

async function hasGrant(connection: SshConnection, repo: string, user: string): Promise<boolean> {
  return (await ask(connection, ['repo', 'collab', 'list', repo])).lines.includes(user);
}
