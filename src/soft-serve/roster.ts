// Everything that the server holds besides the repos' contents.
import pMap from 'p-map';
import type { SshConnection } from '../ssh/connection.ts';
import { ask, confirm } from './command.ts';
import { withRetries } from './retry.ts';
import { readUser, type ServerUser } from './users.ts';

/** How many commands or transfers run on the server at once. */
export const serverConcurrency = 8;

export function listRepos(connection: SshConnection): Promise<string[]> {
  return lines(connection, ['repo', 'list', '--all']);
}

/** The server does not show at which level. */
export function listCollaborators(connection: SshConnection, repo: string): Promise<string[]> {
  return lines(connection, ['repo', 'collab', 'list', repo]);
}

/** Those who hold a key. The others are witnesses and removed users, who cannot log in. */
export async function listUsers(
  connection: SshConnection,
  isWanted: (name: string) => boolean = () => true,
): Promise<ServerUser[]> {
  const names = (await lines(connection, ['user', 'list'])).filter(
    (name) => !name.startsWith('repo-witness-') && isWanted(name),
  );
  const users = await pMap(names, (name) => withRetries(connection, () => readUser(connection, name)), {
    concurrency: serverConcurrency,
  });
  return users.flatMap((user) => (user?.publicKeys.length ? [user] : []));
}

export function ensureAdmin(connection: SshConnection, name: string, publicKey: string): Promise<void> {
  return withRetries(connection, async () => {
    await ask(connection, ['user', 'create', name, '--admin', '--key', publicKey], 'duplicate');
    confirm((await readUser(connection, name))?.admin === true, `create the admin ${name}`);
  });
}

async function lines(connection: SshConnection, words: string[]): Promise<string[]> {
  return (await withRetries(connection, () => ask(connection, words))).lines.sort();
}
