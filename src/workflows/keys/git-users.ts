import pMap from 'p-map';
import type { ServerEffect } from '../../model/git-server.ts';
import type { AccessRecord } from '../../model/records.ts';
import { bareKey, sshKeysOf, type Readers } from '../../plan/keys/operators.ts';
import { ask } from '../../soft-serve/command.ts';
import { withRetries } from '../../soft-serve/retry.ts';
import { readUser, type ServerUser } from '../../soft-serve/users.ts';
import type { StepContext } from '../../steps/step.ts';
import type { Session } from '../session.ts';

/** The git user that holds every operator's key, as the server's chart sets it up. */
export const adminUser = 'admin';

/** A thousand environments must not all call on the server at once. */
export const fewAtOnce = { concurrency: 8 };

export async function applyOnServer(
  { server }: Session,
  effects: ServerEffect[],
  { effect }: StepContext,
): Promise<void> {
  for (const each of effects) await effect(`git server: ${each.type}`, () => server.apply(each));
}

/** Any other key of the admin goes, whoever put it there. */
export function adminKeysEffect({ operators }: Readers): ServerEffect {
  return { type: 'user', user: adminUser, publicKeys: operators.flatMap(sshKeysOf) };
}

/** Those who have a key. */
export async function serverUsers({ connection }: Session): Promise<ServerUser[]> {
  const { lines: names } = await withRetries(connection, () => ask(connection, ['user', 'list']));
  const users = await pMap(
    names,
    (name) => withRetries(connection, () => readUser(connection, name)),
    fewAtOnce,
  );
  return users.flatMap((user) => (user?.publicKeys.length ? [user] : []));
}

/** The users who are admins, or have a key, without any of these records saying so. */
export function unrecordedUsers(users: ServerUser[], records: AccessRecord[]): string[] {
  const recorded = records.flatMap((record) => record.users);
  const isAsRecorded = ({ name, admin, publicKeys }: ServerUser): boolean =>
    !admin &&
    publicKeys.every((key) => recorded.some((user) => user.name === name && bareKey(user.sshKey) === key));
  return users.filter((user) => user.name !== adminUser && !isAsRecorded(user)).map(({ name }) => name);
}
