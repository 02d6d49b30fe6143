import { isDeepStrictEqual } from 'node:util';
import { PcloudError } from '../../model/errors.ts';
import type { SshKeyPair } from '../../model/git-server.ts';
import { gitUser } from '../../model/names.ts';
import type { SecretManifest } from '../../model/objects.ts';
import type { EnvironmentRecord, EnvironmentSettings, GitUser } from '../../model/records.ts';
import type { Draft } from '../draft.ts';
import { userEffects, withUser } from '../git-users.ts';
import type { Plan } from '../plan.ts';
import { writeAccess, type Platform } from '../platform/state.ts';
import { listIn } from '../resource-lists.ts';
import { ageIdentities, ageKeyFile, ageSecret, deployKeyFile, deployKeySecret } from '../secret-manifests.ts';
import { shareLoginFile } from '../shares/objects.ts';
import { manifestsOf } from '../units.ts';
import { formerRecord, formerSecret } from './former.ts';
import { environmentFolder, findEnvironment, refuseIfDeleting } from './records.ts';
import {
  awaitEnvironmentRoot,
  awaitEnvironmentUnit,
  awaitPlatformRoot,
  awaitPrefixHolders,
  suspendedFolder,
  writeEnvironment,
} from './unit.ts';

/** Used only if the environment has none yet. */
export interface EnvironmentKeys {
  deploy: SshKeyPair;
  ageIdentity: string;
}

export function environmentSecretPath(name: string, file: string): string {
  return `${manifestsOf(environmentFolder(name))}/${file}`;
}

export function deployUserName({ cluster }: Platform, environment: string): string {
  return gitUser(cluster.name, 'env', environment);
}

export async function planEnvironmentCreation(
  platform: Platform,
  ownRepo: Draft,
  wanted: { name: string } & EnvironmentSettings,
  keys: EnvironmentKeys,
): Promise<Plan> {
  const { name } = wanted;
  const repo = ownRepo.repo.name;
  const present = await findEnvironment(platform, name);
  if (present) checkSameWish(present, wanted);
  const former = !present && hasOutlived(ownRepo) ? await formerRecord(platform, name) : undefined;
  const user = await addEnvironment(platform, ownRepo, present ?? { ...former, ...wanted }, keys);
  return [
    { type: 'server', title: `Create the repo ${repo}`, effects: [{ type: 'private-repo', repo }] },
    [
      ...platform.draft.commit(`Create the environment ${name}`),
      ...ownRepo.commit(`Start the repo of ${name}`),
    ],
    // After the commit, so that of two writers only the winner's key reaches the server.
    [
      { type: 'server', title: 'Register the deploy key', effects: userEffects(user) },
      awaitPlatformRoot(platform.draft.repo.name),
    ],
    [awaitEnvironmentUnit(platform, name), ...(await awaitPrefixHolders(platform, name))],
    awaitEnvironmentRoot(name, repo),
  ];
}

/** Writes whatever the two repos lack of an environment, and returns its deploy user. */
export async function addEnvironment(
  platform: Platform,
  ownRepo: Draft,
  record: EnvironmentRecord,
  keys: EnvironmentKeys,
): Promise<GitUser> {
  const { draft, access } = platform;
  const { name } = record;
  const secrets: Record<string, SecretManifest> = {};
  if (!(await draft.exists(environmentSecretPath(name, ageKeyFile)))) {
    // A repo that outlived its environment holds secrets that only the old keys open. Former colleagues may
    // know those keys, so nothing new is encrypted to them.
    const former =
      hasOutlived(ownRepo) && (await formerSecret(platform, environmentSecretPath(name, ageKeyFile)));
    const retired = former ? ageIdentities(former.stringData) : [];
    secrets[ageKeyFile] = ageSecret(name, [keys.ageIdentity, ...retired]);
  }
  for (const share of record.shares?.filter(({ username }) => username) ?? []) {
    const file = shareLoginFile(share.name);
    const path = environmentSecretPath(name, file);
    const login = !(await draft.exists(path)) && (await formerSecret(platform, path));
    if (login) secrets[file] = login;
  }
  let user = access.users.find((candidate) => candidate.name === deployUserName(platform, name));
  if (!user || !(await draft.exists(environmentSecretPath(name, deployKeyFile)))) {
    const grants = [{ repo: ownRepo.repo.name, access: 'read-only' as const }];
    user = { name: deployUserName(platform, name), sshKey: keys.deploy.publicKey, grants };
    secrets[deployKeyFile] = deployKeySecret(name, keys.deploy, platform);
    await writeAccess(platform, withUser(access, user));
  }
  await writeEnvironment(platform, record, secrets);
  await startRepo(ownRepo);
  return user;
}

/** Writes the first files of an environment's repo, if it has none. */
export async function startRepo(ownRepo: Draft): Promise<void> {
  if (ownRepo.repo.files.head !== undefined) return;
  await listIn(ownRepo, '', ['apps']);
  await listIn(ownRepo, 'apps', []);
  await listIn(ownRepo, suspendedFolder, []);
}

function hasOutlived(ownRepo: Draft): boolean {
  return ownRepo.repo.files.head !== undefined;
}

/** To leave a setting out is to wish for its default. */
function checkSameWish(present: EnvironmentRecord, wanted: { name: string } & EnvironmentSettings): void {
  refuseIfDeleting(present);
  const different = (['domain', 'owner', 'quota'] as const).filter(
    (key) => !isDeepStrictEqual(present[key], wanted[key]),
  );
  if (different.length === 0) return;
  throw new PcloudError(
    'already-exists',
    `the environment "${wanted.name}" already exists, with another ${different.join(' and ')}`,
    `See it with \`pcloud env show ${wanted.name}\`, change it with \`pcloud env set ${wanted.name}\`, or choose another name.`,
  );
}
