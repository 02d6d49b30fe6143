import type { ServerEffect } from '../model/git-server.ts';
import type { AccessRecord, GitUser } from '../model/records.ts';

/** What makes the git server agree with one entry of `access.yaml`. */
export function userEffects({ name: user, sshKey, grants }: GitUser): ServerEffect[] {
  return [
    { type: 'user', user, publicKeys: [sshKey] },
    ...grants.map((grant): ServerEffect => ({ type: 'grant', user, ...grant })),
  ];
}

export function withUser(access: AccessRecord, user: GitUser): AccessRecord {
  const known = access.users.some(({ name }) => name === user.name);
  const users = known
    ? access.users.map((old) => (old.name === user.name ? user : old))
    : [...access.users, user];
  return { ...access, users };
}
