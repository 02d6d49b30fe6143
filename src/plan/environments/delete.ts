import { isDeepStrictEqual } from 'node:util';
import type { ServerEffect } from '../../model/git-server.ts';
import { environmentRepo } from '../../model/names.ts';
import type { EnvironmentRecord } from '../../model/records.ts';
import type { Plan, StoppedWait } from '../plan.ts';
import { writeAccess, type Platform } from '../platform/state.ts';
import { ageKeyFile, deployKeyFile } from '../secret-manifests.ts';
import { shareLoginFile, shareLoginRef } from '../shares/objects.ts';
import { removeUnit } from '../units.ts';
import { environmentFolder, environmentRecordPath, readableEnvironments } from './records.ts';
import { awaitEmptied } from './suspend.ts';
import { awaitPlatformRoot, updateReservedPrefixes } from './unit.ts';

/** Ends all access to the repo and removes the unit. The record stays, to say that the deletion is unfinished. */
export async function planUnitRemoval(
  platform: Platform,
  record: EnvironmentRecord,
  repoExists: boolean,
): Promise<Plan> {
  const { draft, cluster } = platform;
  const { name, shares = [] } = record;
  const repo = environmentRepo(cluster.settings.repo, name);
  // A writer can give the repo to git users that access.yaml does not name.
  const grants: ServerEffect[] = repoExists ? [{ type: 'only-grants', repo, users: [] }] : [];
  const effects = [...grants, ...(await revokeAccess(platform, repo))];
  const logins = shares.map((share) => shareLoginFile(share.name));
  await removeUnit(draft, environmentFolder(name), [ageKeyFile, deployKeyFile, ...logins]);
  return [
    // Before the commit, while access.yaml still names the users for a second run.
    effects.length > 0 ? [{ type: 'server', title: `End all access to ${repo}`, effects }] : [],
    draft.commit(`Remove the account and the keys of ${name}`),
    awaitPlatformRoot(draft.repo.name),
    awaitEmptied(record, 'Remove the account'),
  ];
}

/** The claims go with the namespace, and leave their volumes Released. */
export function planNamespaceDeletion({ name, shares = [] }: EnvironmentRecord, exists: boolean): Plan {
  const logins = shares.filter(({ username }) => username).map((share) => shareLoginRef(name, share.name));
  const objects = [...(exists ? [{ apiVersion: 'v1', kind: 'Namespace', name }] : []), ...logins];
  const wait: StoppedWait = {
    type: 'stopped',
    title: 'Wait until it is gone',
    environment: name,
    depth: 'namespace',
  };
  return [
    {
      type: 'cluster',
      title: `Delete the namespace ${name}`,
      writes: objects.map((ref) => ({ delete: ref })),
    },
    exists ? [wait] : [],
  ];
}

export async function planRecordRemoval(platform: Platform, record: EnvironmentRecord): Promise<Plan> {
  const { name, deletion } = record;
  const repo = environmentRepo(platform.cluster.settings.repo, name);
  const withData = deletion === 'delete-data';
  await platform.draft.remove(environmentRecordPath(name));
  await updateReservedPrefixes(platform, name, await readableEnvironments(platform));
  return [
    withData
      ? [{ type: 'server', title: `Delete the repo ${repo}`, effects: [{ type: 'no-repo', repo }] }]
      : [],
    platform.draft.commit(`Delete the environment ${name}${withData ? ' and its data' : ''}`),
  ];
}

/** A user who is left with no grant goes too. */
async function revokeAccess(platform: Platform, repo: string): Promise<ServerEffect[]> {
  const effects: ServerEffect[] = [];
  const users = platform.access.users.flatMap((user) => {
    const grants = user.grants.filter((grant) => grant.repo !== repo);
    if (grants.length === user.grants.length) return [user];
    if (grants.length > 0) return [{ ...user, grants }];
    effects.push({ type: 'no-user', user: user.name });
    return [];
  });
  if (!isDeepStrictEqual(users, platform.access.users))
    await writeAccess(platform, { ...platform.access, users });
  return effects;
}
