import { existsSync } from 'node:fs';
import { mkdir, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { saveContext } from '../../kube/write-kubeconfig.ts';
import { messageOf, PcloudError } from '../../model/errors.ts';
import { checkName } from '../../model/names.ts';
import { bareKey, checkKeysAreUnused, withOperator, type Operator } from '../../plan/keys/operators.ts';
import type { Platform } from '../../plan/platform/state.ts';
import { encryptTo, generateAgeKey, recipientOf } from '../../secrets/age.ts';
import { generateSshKey, parsePublicKey } from '../../ssh/keys.ts';
import type { Step } from '../../steps/step.ts';
import { Keyring } from '../../store/keyring.ts';
import { readNamedFile } from '../../store/user-files.ts';
import { carryOut, type Outcome } from '../carry-out.ts';
import { openFleet } from '../fleet/fleet.ts';
import type { Job } from '../job.ts';
import { openPlatform } from '../open-repos.ts';
import { wayToCluster } from '../../kube/shared-access.ts';
import { openAccount } from './accounts.ts';
import { changeReaders, planReaders, type ReadersChange } from './change-readers.ts';
import { Clusters } from './clusters.ts';
import { adminKeysEffect, applyOnServer } from './git-users.ts';
import { accessHistory } from './history.ts';
import { LeftFiles, lockKeys, operatorInUse, runInOrder } from './key-job.ts';

export interface OperatorWish {
  name: string;
  /** Gets the kubeconfig, and each key that pcloud makes. */
  folder: string;
  sshKeyFile?: string;
  ageRecipient?: string;
}

export interface AddedOperator {
  /** Whether the folder has that private key. */
  holds: { ssh: boolean; age: boolean };
}

export const kubeconfigName = 'kubeconfig';

export async function addOperator(job: Job, wish: OperatorWish): Promise<Outcome<AddedOperator>> {
  const { name, folder, sshKeyFile, ageRecipient } = wish;
  checkName('operator', name);
  const sshKey =
    sshKeyFile === undefined
      ? undefined
      : parsePublicKey((await readNamedFile(sshKeyFile)).toString(), sshKeyFile);
  if (ageRecipient !== undefined) await encryptTo(ageRecipient, new Uint8Array());
  const bundle = new Keyring({ folder });
  await checkFolder(bundle);

  const clusters = new Clusters(await openFleet(job));
  const { hub } = clusters;
  const signal = await lockKeys(hub);
  const platform = await openPlatform(hub);
  operatorInUse(hub, platform.access);
  const known = platform.access.operators.find((each) => each.name === name);
  const { operator, save } = await keysFor(name, bundle, { sshKey, ageRecipient }, known);
  if (known) checkSameKeys(known, operator);
  else checkKeysAreUnused(await accessHistory(hub, platform), [operator.sshKey, operator.ageRecipient]);

  const wanted: ReadersChange = {
    message: `Add the operator ${name}`,
    change: (readers) => withOperator(readers, known ?? operator),
    left: new LeftFiles(),
  };
  const steps: Step[] = [
    {
      title: `Save the keys in ${folder}`,
      run: ({ effect }) =>
        effect('save the keys', () => save().then(() => bundle.write('hostKey', hub.marker.hostKey))),
    },
    {
      // Before the commit, since only the server knows every key that is taken.
      title: `Register the SSH key of ${name}`,
      run: (context) => applyOnServer(hub, [adminKeysEffect(wanted.change(platform.access))], context),
    },
    {
      title: `Encrypt the secrets to ${name} too`,
      run: (context) => changeReaders(clusters, wanted, context),
    },
    {
      title: `Issue the kubeconfig of ${name}`,
      async run(context) {
        const token = await openAccount(hub.kube, name, context);
        const entry = { ...(await wayToCluster(hub.job)), name: contextName(platform, name), token };
        await context.effect('write the kubeconfig', () =>
          saveContext({ kubeconfig: join(folder, kubeconfigName) }, entry),
        );
      },
    },
  ];
  // Planned first, so that a repo which cannot take the change stops it before it starts.
  const plan = await planReaders(platform, wanted);
  const titles = await runInOrder(hub, steps, signal);
  const result = { holds: { ssh: bundle.has('sshPrivate'), age: bundle.has('age') } };
  if (titles === undefined) return { result, changed: true };
  const { preview = '' } = await carryOut(hub, () => Promise.resolve({ plan, result }));
  return { result, changed: true, preview: titles + preview };
}

function contextName({ cluster }: Platform, operator: string): string {
  return `${operator}@${cluster.name}`;
}

/** A key is the one given, else that of an earlier run, else the one on record, else a new one. */
async function keysFor(
  name: string,
  bundle: Keyring,
  given: Partial<Operator>,
  known?: Operator,
): Promise<{ operator: Operator; save: () => Promise<void> }> {
  const savedSsh = bundle.has('sshPublic') ? await bundle.read('sshPublic') : undefined;
  const savedAge = bundle.has('age') ? await recipientOf(await bundle.read('age')) : undefined;
  const [ssh, age] = [generateSshKey(name), await generateAgeKey()];
  const sshKey = given.sshKey ?? savedSsh ?? known?.sshKey ?? ssh.publicKey;
  const ageRecipient = given.ageRecipient ?? savedAge ?? known?.ageRecipient ?? age.recipient;
  const save = async (): Promise<void> => {
    await mkdir(bundle.folder, { recursive: true, mode: 0o700 });
    if (sshKey === ssh.publicKey) await bundle.replaceSshKey({ public: sshKey, private: ssh.privateKey });
    if (ageRecipient === age.recipient) await bundle.addIdentities('age', [age.identity]);
  };
  return { operator: { name, sshKey: bareKey(sshKey), ageRecipient }, save };
}

function checkSameKeys(known: Operator, { name, sshKey, ageRecipient }: Operator): void {
  if (bareKey(known.sshKey) === sshKey && known.ageRecipient === ageRecipient) return;
  throw new PcloudError(
    'already-exists',
    `${name} is an operator already, with other keys`,
    `Choose another name, or first run \`pcloud keys remove ${name}\`. For a kubeconfig alone, give a new folder and no keys.`,
  );
}

/** It is handed to someone else, so it must hold nothing of the caller's. */
async function checkFolder(bundle: Keyring): Promise<void> {
  const { folder } = bundle;
  const hint = 'Give --out a new folder.';
  if (folder === '' || folder === '-')
    throw new PcloudError('invalid-input', 'keys are written only to a folder', hint);
  if (!existsSync(folder)) return;
  const names = await readdir(folder).catch((error: unknown) => {
    throw new PcloudError('invalid-input', `cannot use ${folder}: ${messageOf(error)}`, hint);
  });
  const ours = (['sshPrivate', 'age', 'hostKey'] as const).map((file) => bundle.path(file));
  if (bundle.has('hostKey')) ours.push(join(folder, kubeconfigName));
  const other = names.find((name) => !ours.some((path) => join(folder, name).startsWith(path)));
  if (other !== undefined)
    throw new PcloudError('already-exists', `${folder} holds other files, such as ${other}`, hint);
}
