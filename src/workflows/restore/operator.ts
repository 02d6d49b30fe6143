import { createHash } from 'node:crypto';
import type { BackupManifest, OperatorKeys } from '../../model/backup.ts';
import type { AccessRecord } from '../../model/records.ts';
import { bareKey, operatorWith, type Operator } from '../../plan/keys/operators.ts';
import { decryptWith, generateAgeKey, recipientOf } from '../../secrets/age.ts';
import { identityFromKey, type Identity } from '../../ssh/identity.ts';
import { generateSshKey } from '../../ssh/keys.ts';
import { Keyring, type StoredSshKey } from '../../store/keyring.ts';
import { checkSameAdminKey, givenAdminKey, privateHalfBeside } from '../bootstrap/keys.ts';
import { openSshKey, operatorKeyPath } from '../operator.ts';
import type { Restoration } from './restoration.ts';

export interface RestoredOperator {
  identity: Identity;
  /** The entry that `access.yaml` needs, if it does not have it. */
  toAdd?: Operator;
  /** Saves the keys, and loses none that this machine had. */
  save: () => Promise<void>;
}

/** Who restores: by the key that was given, the keys on this machine, those in the backup, or else new ones. */
export async function chooseOperator(
  restoration: Restoration,
  manifest: BackupManifest,
  access: AccessRecord,
): Promise<RestoredOperator> {
  const { identities } = restoration;
  const keyring = new Keyring(manifest.cluster.id);
  const opened = manifest.operatorKeys && (await decryptWith(identities, manifest.operatorKeys));
  const sealed = opened ? (JSON.parse(Buffer.from(opened).toString()) as OperatorKeys) : undefined;
  const { identity, toStore } = await chooseSshKey(restoration, keyring, sealed);

  const held = keyring.has('age') ? await keyring.identities('age') : [];
  const holderOf = async (keys: string[]): Promise<Operator | undefined> => {
    const recipients = await Promise.all(keys.map(recipientOf));
    return access.operators.find(({ ageRecipient }) => recipients.includes(ageRecipient));
  };
  const known = operatorWith(access, identity.publicKey) ?? (await holderOf(held));
  const ages = known && known === (await holderOf(sealed?.age ?? [])) ? [...held, ...sealed!.age] : held;
  if (ages.length === 0) ages.push((await generateAgeKey()).identity);
  const hasAgeKey = known !== undefined && known === (await holderOf(ages));
  const entry = {
    name:
      known?.name ?? `restored-${createHash('sha256').update(identity.publicKey).digest('hex').slice(0, 6)}`,
    sshKey: identity.publicKey,
    ageRecipient: hasAgeKey ? known.ageRecipient : await recipientOf(ages[0]!),
  };
  const isRecoveryKey = (await Promise.all(identities.map(recipientOf))).includes(access.recoveryRecipient);
  return {
    identity,
    toAdd: hasAgeKey && bareKey(known.sshKey) === identity.publicKey ? undefined : entry,
    async save() {
      if (toStore) await keyring.replaceSshKey(toStore);
      await keyring.addIdentities('age', ages);
      if (isRecoveryKey) await keyring.addIdentities('recovery', identities);
    },
  };
}

async function chooseSshKey(
  { job, wish }: Restoration,
  keyring: Keyring,
  sealed: OperatorKeys | undefined,
): Promise<{ identity: Identity; toStore?: StoredSshKey }> {
  const given = await givenAdminKey(job, wish);
  if (keyring.has('sshPublic')) {
    await checkSameAdminKey(keyring, given);
    return { identity: given ?? (await openSshKey(job, { privateKeyPath: operatorKeyPath(keyring) })) };
  }
  if (given) {
    const linkTo = wish.adminPrivKey ?? privateHalfBeside(wish.adminPubKey);
    return { identity: given, toStore: { public: given.publicKey, private: linkTo && { linkTo } } };
  }
  const privateKey = sealed?.ssh ?? generateSshKey('operator').privateKey;
  const identity = identityFromKey(privateKey);
  return { identity, toStore: { public: identity.publicKey, private: privateKey } };
}
