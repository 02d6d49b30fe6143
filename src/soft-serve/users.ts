import { randomBytes } from 'node:crypto';
import { PcloudError } from '../model/errors.ts';
import type { SshConnection } from '../ssh/connection.ts';
import { fingerprint, parsePublicKey } from '../ssh/keys.ts';
import { type Answer, ask, confirm, field } from './command.ts';

export interface ServerUser {
  name: string;
  admin: boolean;
  publicKeys: string[];
}

export function parseUser(answer: Answer): ServerUser {
  const name = field(answer, 'Username') ?? '';
  confirm(name !== '', 'describe the user');
  const publicKeys = answer.lines.filter((line) => line.startsWith('  ')).map((line) => line.trim());
  return { name, admin: field(answer, 'Admin') === 'true', publicKeys };
}

export async function readUser(connection: SshConnection, name: string): Promise<ServerUser | undefined> {
  const answer = await ask(connection, ['user', 'info', name], 'missing');
  return answer.refusal ? undefined : parseUser(answer);
}

export async function ensureUser(connection: SshConnection, name: string, keys: string[]): Promise<void> {
  const wanted = new Set(keys.map((key) => parsePublicKey(key, `a key of the git user ${name}`)));
  const [first] = wanted;
  await ask(connection, ['user', 'create', name, ...(first ? ['--key', first] : [])], 'duplicate');
  const user = await readUser(connection, name);
  if (!user && first) throw keyTaken(name, first);

  const held = user?.publicKeys ?? [];
  const lacking = [...wanted].filter((key) => !held.includes(key));
  const stale = held.filter((key) => !wanted.has(key));
  confirm(user !== undefined, `create the user ${name}`);
  if (lacking.length + stale.length === 0) return;
  if (stale.includes(connection.identity.publicKey) && wanted.size === 0) throw lockOut(name);

  // New keys first, so that an interruption never leaves the user with none.
  for (const key of lacking) {
    const { refusal } = await ask(connection, ['user', 'add-pubkey', name, key], 'duplicate');
    if (refusal && !(await readUser(connection, name))?.publicKeys.includes(key)) throw keyTaken(name, key);
  }
  const ownKey = connection.identity.publicKey;
  const remaining = await removeKeys(
    connection,
    name,
    stale.filter((key) => key !== ownKey),
  );
  const others = remaining.filter((key) => key !== ownKey || wanted.has(key));
  confirm(others.length === wanted.size && others.every((key) => wanted.has(key)), `set the keys of ${name}`);
  // Last of all, since nothing can be read back without it.
  if (stale.includes(ownKey)) await ask(connection, ['user', 'remove-pubkey', name, ownKey]);
}

/**
 * The server cannot delete a user who owns a repo, nor hand the repo over. Such a user stays behind with no
 * key and under another name, so that access ends, the old name is free, and nobody's data is deleted.
 */
export async function removeUser(connection: SshConnection, name: string): Promise<void> {
  const user = await readUser(connection, name);
  if (!user) return;
  if (user.publicKeys.includes(connection.identity.publicKey)) throw lockOut(name);
  const remaining = await removeKeys(connection, name, user.publicKeys);
  confirm(remaining.length === 0, `remove the keys of ${name}`);

  // Renaming first lets only one of many callers try the deletion, which can lock the database for 5 s.
  const retired = `removed-${name}-${randomBytes(4).toString('hex')}`;
  await ask(connection, ['user', 'set-username', name, retired], 'missing');
  await ask(connection, ['user', 'delete', retired], 'missing', 'locked');
  confirm(!(await readUser(connection, name)), `remove the user ${name}`);
}

/** Returns the keys that the user holds afterwards. */
async function removeKeys(connection: SshConnection, name: string, keys: string[]): Promise<string[]> {
  for (const key of keys) await ask(connection, ['user', 'remove-pubkey', name, key]);
  return (await readUser(connection, name))?.publicKeys ?? [];
}

function keyTaken(name: string, key: string): PcloudError {
  return new PcloudError(
    'already-exists',
    `cannot give the git user ${name} the key ${fingerprint(key)}: another user holds it`,
    'Use a different key: the git server tells users apart by their keys alone.',
  );
}

function lockOut(name: string): PcloudError {
  return new PcloudError(
    'refused',
    `this would take every key from the git user ${name}, who is running this command`,
    "Run it with another operator's key.",
  );
}
