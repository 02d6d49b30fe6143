import type { BackedUpUser, BackupManifest } from '../../model/backup.ts';
import type { ServerEffect } from '../../model/git-server.ts';
import type { AccessRecord } from '../../model/records.ts';
import { bareKey, sshKeysOf } from '../keys/operators.ts';

export interface Roster {
  users: BackedUpUser[];
  grants: Extract<ServerEffect, { type: 'grant' }>[];
  /** Grants that were made by hand. The server does not tell their level, so they come back read-only. */
  guessed: string[];
}

/** `access.yaml` of each platform repo, as the backup has it and as it will be on the server. */
export type AccessHistory = Map<string, { backedUp?: AccessRecord; current: AccessRecord }>;

/** The records say who exists. The backup's own list adds what was made by hand, less all that was revoked since. */
export function rosterOf(
  { users, repos }: BackupManifest,
  records: AccessHistory,
  present: Set<string>,
): Roster {
  const all = [...records.values()];
  const current = all.map((record) => record.current);
  const recorded = all.flatMap(({ backedUp, current }) => (backedUp ? [backedUp, current] : [current]));
  const recordedNames = new Set(recorded.flatMap((record) => record.users.map(({ name }) => name)));
  const recordedKeys = new Set(recorded.flatMap((record) => record.operators.flatMap(sshKeysOf)));
  const byHand = users
    .filter(({ name }) => !recordedNames.has(name))
    .map((user) => ({ ...user, publicKeys: user.publicKeys.filter((key) => !recordedKeys.has(key)) }))
    .filter(({ publicKeys }) => publicKeys.length > 0);

  const inRecords = current.flatMap((record) => record.users);
  const recordedGrants = [...records].flatMap(([platformRepo, record]) =>
    record.current.users
      .flatMap(({ name, grants }) => grants.map((grant) => ({ user: name, ...grant })))
      .filter(({ repo }) => repo.split('/')[0] === platformRepo),
  );
  const wasRecorded = new Set(
    recorded.flatMap((record) =>
      record.users.flatMap(({ name, grants }) => grants.map(({ repo }) => `${name} ${repo}`)),
    ),
  );
  const exists = new Set([...inRecords, ...byHand].map(({ name }) => name));
  const otherGrants = repos.flatMap(({ name: repo, collaborators }) =>
    collaborators
      .filter((user) => exists.has(user) && !wasRecorded.has(`${user} ${repo}`))
      .map((user) => ({ user, repo, access: 'read-only' as const })),
  );
  return {
    users: [
      ...inRecords.map(({ name, sshKey }) => ({ name, admin: false, publicKeys: [bareKey(sshKey)] })),
      ...byHand,
    ],
    grants: [...recordedGrants, ...otherGrants]
      .filter(({ repo }) => present.has(repo))
      .map((grant) => ({ type: 'grant', ...grant })),
    guessed: otherGrants.map(({ user, repo }) => `${user} on ${repo}`),
  };
}
