import type { RepoAccess } from '../model/git-server.ts';
import type { SshConnection } from '../ssh/connection.ts';
import { ask, confirm } from './command.ts';
import { withRetries } from './retry.ts';

export async function ensureGrant(
  connection: SshConnection,
  repo: string,
  user: string,
  access: RepoAccess,
): Promise<void> {
  const add = ['repo', 'collab', 'add', repo, user, access];
  // "No rows" means that the grant was made, and that another caller is already replacing it.
  if ((await ask(connection, add, 'duplicate', 'noRows')).refusal === 'duplicate') {
    // The server neither shows nor changes the level of an existing grant.
    await ask(connection, ['repo', 'collab', 'remove', repo, user], 'missing');
    await ask(connection, add, 'duplicate', 'noRows');
  }
  // Only the reading is repeated, or callers would go on replacing each other's grants.
  await withRetries(connection, async () =>
    confirm(await hasGrant(connection, repo, user), `give ${user} access to ${repo}`),
  );
}

export async function removeGrant(connection: SshConnection, repo: string, user: string): Promise<void> {
  await ask(connection, ['repo', 'collab', 'remove', repo, user], 'missing');
  confirm(!(await hasGrant(connection, repo, user)), `end the access of ${user} to ${repo}`);
}

export async function removeOtherGrants(
  connection: SshConnection,
  repo: string,
  kept: string[],
): Promise<void> {
  const others = async (): Promise<string[]> =>
    (await holdersOf(connection, repo)).filter((user) => !kept.includes(user));
  for (const user of await others())
    await ask(connection, ['repo', 'collab', 'remove', repo, user], 'missing');
  confirm((await others()).length === 0, `end the other grants of ${repo}`);
}

async function holdersOf(connection: SshConnection, repo: string): Promise<string[]> {
  return (await ask(connection, ['repo', 'collab', 'list', repo])).lines;
}

async function hasGrant(connection: SshConnection, repo: string, user: string): Promise<boolean> {
  return (await holdersOf(connection, repo)).includes(user);
}
