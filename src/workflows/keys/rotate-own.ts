// The keys that people hold. Each is saved before anything depends on it, and the old one works until then.
import { resolve } from 'node:path';
import { withOperator, type Operator, type Readers } from '../../plan/keys/operators.ts';
import { generateAgeKey } from '../../secrets/age.ts';
import { identityFromKey, type Identity } from '../../ssh/identity.ts';
import { generateSshKey } from '../../ssh/keys.ts';
import type { Step, StepContext } from '../../steps/step.ts';
import type { StoredSshKey } from '../../store/keyring.ts';
import { privateHalfBeside } from '../bootstrap/keys.ts';
import { patchMarker } from '../cluster-marker.ts';
import type { Job } from '../job.ts';
import { openPlatform } from '../open-repos.ts';
import { openSshKey } from '../operator.ts';
import { changeReaders } from './change-readers.ts';
import type { Clusters } from './clusters.ts';
import { adminKeysEffect, adminUser, applyOnServer } from './git-users.ts';
import type { LeftFiles } from './key-job.ts';
import { proveLogin, proveRefused } from './logins.ts';

export interface OwnSshKey {
  identity: Identity;
  stored: StoredSshKey;
}

export function generateOwnSshKey(): OwnSshKey {
  const { privateKey } = generateSshKey('operator');
  const identity = identityFromKey(privateKey);
  return { identity, stored: { public: identity.publicKey, private: privateKey } };
}

/** `path` is a private key, or the public half of one that an agent holds. It stays where it is. */
export async function openOwnSshKey(job: Job, path: string): Promise<OwnSshKey> {
  const identity = await openSshKey(job, { privateKeyPath: path });
  const linkTo = path.endsWith('.pub') ? privateHalfBeside(path) : path;
  return { identity, stored: { public: identity.publicKey, private: linkTo && { linkTo: resolve(linkTo) } } };
}

/** `access.yaml` names both keys meanwhile, so no other command and no restore drops the one that is saved. */
export function adminKeySteps(clusters: Clusters, name: string, next: OwnSshKey, left: LeftFiles): Step[] {
  const old = clusters.hub.connection.identity;
  const sshKey = next.identity.publicKey;
  const both = changing(name, { sshKey, retiringSshKey: old.publicKey });
  const onlyNew = changing(name, { sshKey, retiringSshKey: undefined });
  const register = async (change: (readers: Readers) => Readers, context: StepContext): Promise<void> => {
    const { access } = await openPlatform(clusters.hub);
    await applyOnServer(clusters.hub, [adminKeysEffect(change(access))], context);
  };
  const isSaved = old.publicKey === sshKey;
  return [
    {
      title: 'Register and try your new SSH key',
      async run(context) {
        if (isSaved) return;
        await register(both, context);
        await proveLogin(clusters.hub, next.identity, adminUser);
        await changeReaders(
          clusters,
          { message: `Add a new SSH key of ${name}`, change: both, left },
          context,
        );
        await context.effect('save the SSH key', () => clusters.hub.keyring.replaceSshKey(next.stored));
        await clusters.reconnect(next.identity);
      },
    },
    {
      title: 'Revoke your old SSH key',
      async run(context) {
        await register(onlyNew, context);
        if (!isSaved) await proveRefused(clusters.hub, old);
        await changeReaders(
          clusters,
          { message: `Drop the old SSH key of ${name}`, change: onlyNew, left },
          context,
        );
      },
    },
  ];
}

export function ownAgeKeyStep(clusters: Clusters, name: string, left: LeftFiles): Step {
  return {
    title: 'Replace your own age key',
    async run(context) {
      const { identity, recipient } = await generateAgeKey();
      await context.effect('save the age key', () => clusters.hub.keyring.addIdentities('age', [identity]));
      const change = changing(name, { ageRecipient: recipient });
      await changeReaders(clusters, { message: `Rotate the age key of ${name}`, change, left }, context);
    },
  };
}

/** The cluster names the key in force, so that `keys export` prints no other, on any machine. */
export function recoveryKeyStep(clusters: Clusters, left: LeftFiles): Step {
  return {
    title: 'Replace the recovery key',
    async run(context) {
      const { hub } = clusters;
      const publish = (recoveryRecipient: string): Promise<void> =>
        context.effect('publish the recovery key', () => patchMarker(hub.kube, { recoveryRecipient }));
      const { identity, recipient } = await generateAgeKey();
      await publish((await openPlatform(hub)).access.recoveryRecipient);
      await context.effect('save the recovery key', () => hub.keyring.addIdentities('recovery', [identity]));
      const change = ({ operators }: Readers): Readers => ({ operators, recoveryRecipient: recipient });
      await changeReaders(clusters, { message: 'Rotate the recovery key', change, left }, context);
      await publish(recipient);
    },
  };
}

function changing(name: string, fields: Partial<Operator>): (readers: Readers) => Readers {
  return (readers) => {
    const { retiringSshKey, ...rest } = {
      ...readers.operators.find((each) => each.name === name)!,
      ...fields,
    };
    return withOperator(readers, { ...rest, ...(retiringSshKey && { retiringSshKey }) });
  };
}
