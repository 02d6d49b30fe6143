import { existsSync } from 'node:fs';
import { PcloudError } from '../../model/errors.ts';
import type { PlatformKeys } from '../../model/keys.ts';
import { gitUser } from '../../model/names.ts';
import type { AccessRecord } from '../../model/records.ts';
import type { BootstrapInput } from '../../model/settings.ts';
import { generateAgeKey, recipientOf } from '../../secrets/age.ts';
import { identityFromKey, type Identity } from '../../ssh/identity.ts';
import { generateSshKey } from '../../ssh/keys.ts';
import type { Keyring } from '../../store/keyring.ts';
import type { Job } from '../job.ts';
import { firstOperatorName, openSshKey, operatorKeyPath } from '../operator.ts';

export interface BootstrapKeys {
  platform: PlatformKeys;
  operator: Identity;
  operatorRecipient: string;
  recoveryRecipient: string;
  /** Must come before the first use of any of them. */
  save: () => Promise<void>;
}

/** The key that the user named, if any. */
export async function givenAdminKey(job: Job, input: BootstrapInput): Promise<Identity | undefined> {
  const { adminPrivKey: privateKeyPath, adminPubKey: publicKeyPath } = input;
  return (privateKeyPath ?? publicKeyPath) ? openSshKey(job, { privateKeyPath, publicKeyPath }) : undefined;
}

export async function checkSameAdminKey(keyring: Keyring, given: Identity | undefined): Promise<void> {
  if (!given || given.publicKey === (await keyring.read('sshPublic'))) return;
  throw new PcloudError(
    'refused',
    `the admin key that was given is not the cluster's, which is ${keyring.path('sshPublic')}`,
    'Leave out the admin key settings, or name that key.',
  );
}

/** The keys of an earlier run that did not finish. */
export async function storedKeys(
  job: Job,
  keyring: Keyring,
  given: Identity | undefined,
): Promise<BootstrapKeys> {
  await checkSameAdminKey(keyring, given);
  return {
    platform: await keyring.platformKeys(),
    operator: given ?? (await openSshKey(job, { privateKeyPath: operatorKeyPath(keyring) })),
    operatorRecipient: await recipientOf(await keyring.read('age')),
    recoveryRecipient: await recipientOf(await keyring.read('recovery')),
    save: () => Promise.resolve(),
  };
}

export async function newKeys(
  keyring: Keyring,
  clusterName: string,
  input: BootstrapInput,
  given: Identity | undefined,
): Promise<BootstrapKeys> {
  const { generateCa } = await import('../../secrets/ca.ts');
  const [own, recovery, flux, ca] = await Promise.all([
    generateAgeKey(),
    generateAgeKey(),
    generateAgeKey(),
    generateCa(`pcloud CA for ${clusterName}`),
  ]);
  const platform = { host: generateSshKey('soft-serve'), deploy: generateSshKey('flux'), flux, ca };
  const generated = generateSshKey('operator').privateKey;
  const operator = given ?? identityFromKey(generated);
  const linkTo = input.adminPrivKey ?? privateHalfBeside(input.adminPubKey);
  const save = (): Promise<void> =>
    keyring.create({
      ...(given ? linkTo && { sshPrivate: { linkTo } } : { sshPrivate: generated }),
      sshPublic: operator.publicKey,
      age: own.identity,
      recovery: recovery.identity,
      hostKey: platform.host.publicKey,
      platform: JSON.stringify(platform),
    });
  return {
    platform,
    operator,
    operatorRecipient: own.recipient,
    recoveryRecipient: recovery.recipient,
    save,
  };
}

export function firstAccess(keys: BootstrapKeys, clusterName: string, repo: string): AccessRecord {
  const { platform, operator, operatorRecipient, recoveryRecipient } = keys;
  return {
    hostKey: platform.host.publicKey,
    recoveryRecipient,
    fluxRecipient: platform.flux.recipient,
    operators: [{ name: firstOperatorName(), sshKey: operator.publicKey, ageRecipient: operatorRecipient }],
    users: [
      {
        name: gitUser(clusterName, 'flux'),
        sshKey: platform.deploy.publicKey,
        grants: [{ repo, access: 'read-only' }],
      },
    ],
  };
}

export function privateHalfBeside(publicKeyPath: string | undefined): string | undefined {
  const path = publicKeyPath?.replace(/\.pub$/, '');
  return path && path !== publicKeyPath && existsSync(path) ? path : undefined;
}
