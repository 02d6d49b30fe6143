import type { ServerEffect } from '../../model/git-server.ts';
import { environmentRepo } from '../../model/names.ts';
import type { SecretManifest } from '../../model/objects.ts';
import type { AccessRecord } from '../../model/records.ts';
import { deployUserName, type EnvironmentKeys } from '../environments/create.ts';
import { readEnvironment } from '../environments/records.ts';
import { awaitEnvironmentUnit, writeEnvironment } from '../environments/unit.ts';
import { userEffects, withUser } from '../git-users.ts';
import type { Plan } from '../plan.ts';
import { writeAccess, type Platform } from '../platform/state.ts';
import { ageKeyFile, ageSecret, deployKeyFile, deployKeySecret } from '../secret-manifests.ts';
import { accountObjects, memberUserName } from './members.ts';

export interface Revocation {
  environment: string;
  name: string;
  /** Whether they had write access, and so could read the environment's keys. */
  wrote: boolean;
  /** Set while the keys are still those that they could read. */
  replacement?: { keys: EnvironmentKeys; retired: string[] };
  /** A lost repo must not stop a removal. */
  repoExists: boolean;
}

/** Shuts the member out before any new key exists where they could have read it. */
export async function planRevocation(platform: Platform, revocation: Revocation): Promise<Plan> {
  const { environment, name, wrote, repoExists } = revocation;
  const record = await readEnvironment(platform, environment);
  const repo = environmentRepo(platform.cluster.settings.repo, environment);
  const user = memberUserName(platform, name);
  await writeAccess(platform, withoutGrant(platform.access, user, repo));
  await writeEnvironment(platform, record, await replaceKeys(platform, revocation, repo));

  const { users } = platform.access;
  const holders = users
    .map((holder) => ({ ...holder, grants: holder.grants.filter((grant) => grant.repo === repo) }))
    .filter(({ grants }) => grants.length > 0);
  // A writer can give the repo to other git users, and change the level of those who have it.
  const endGrant: ServerEffect = wrote
    ? { type: 'only-grants', repo, users: holders.map((holder) => holder.name) }
    : { type: 'no-grant', repo, user };
  const shutOut: ServerEffect[] = repoExists ? [endGrant] : [];
  if (!users.some((other) => other.name === user)) shutOut.unshift({ type: 'no-user', user });
  const commit = platform.draft.commit(`Take the access to ${environment} from ${name}`);
  const endKey = { type: 'server', title: `End the git access of ${name}`, effects: shutOut } as const;
  if (!wrote) return [endKey, ...commit];

  const { account, binding } = accountObjects(environment, name);
  const writes = commit.length > 0 ? [{ delete: binding }, { delete: account }] : [];
  const effects = holders.flatMap(userEffects).filter(({ type }) => repoExists || type !== 'grant');
  return [
    [endKey, { type: 'cluster', title: `End the kubeconfig of ${name}`, writes }],
    ...commit,
    { type: 'server', title: 'Register the new deploy key', effects },
    awaitEnvironmentUnit(platform, environment),
  ];
}

function withoutGrant(access: AccessRecord, name: string, repo: string): AccessRecord {
  const users = access.users.flatMap((user) => {
    if (user.name !== name) return [user];
    const grants = user.grants.filter((grant) => grant.repo !== repo);
    return grants.length > 0 ? [{ ...user, grants }] : [];
  });
  return { ...access, users };
}

async function replaceKeys(
  platform: Platform,
  { environment, replacement }: Revocation,
  repo: string,
): Promise<Record<string, SecretManifest>> {
  if (!replacement) return {};
  const { keys, retired } = replacement;
  const deployUser = {
    name: deployUserName(platform, environment),
    sshKey: keys.deploy.publicKey,
    grants: [{ repo, access: 'read-only' as const }],
  };
  await writeAccess(platform, withUser(platform.access, deployUser));
  return {
    [ageKeyFile]: ageSecret(environment, [keys.ageIdentity, ...retired]),
    [deployKeyFile]: deployKeySecret(environment, keys.deploy, platform),
  };
}
