import { lstat } from 'node:fs/promises';
import { PcloudError } from '../../model/errors.ts';
import type { RotatedKind } from '../../model/keys.ts';
import { membersOf } from '../../plan/access/members.ts';
import { environmentNames } from '../../plan/environments/records.ts';
import { keyHolders } from '../../plan/keys/key-holders.ts';
import { bareKey, checkKeysAreUnused } from '../../plan/keys/operators.ts';
import type { Platform } from '../../plan/platform/state.ts';
import { fingerprint, knownHostsLine } from '../../ssh/keys.ts';
import type { Step } from '../../steps/step.ts';
import type { Outcome } from '../carry-out.ts';
import { openFleet } from '../fleet/fleet.ts';
import type { Job } from '../job.ts';
import { openPlatform } from '../open-repos.ts';
import { openSession, type Session } from '../session.ts';
import { Clusters } from './clusters.ts';
import { accessHistory } from './history.ts';
import { LeftFiles, lockKeys, operatorInUse, runInOrder, sideBySide } from './key-job.ts';
import { secretsStep, type GeneratedSecretFate } from './replace-secrets.ts';
import { ageKeySteps } from './rotate-age.ts';
import { deployKeySteps } from './rotate-deploy.ts';
import { hostKeySteps } from './rotate-host.ts';
import {
  adminKeySteps,
  generateOwnSshKey,
  openOwnSshKey,
  ownAgeKeyStep,
  recoveryKeyStep,
} from './rotate-own.ts';

export interface RotationWish {
  kinds: RotatedKind[];
  /** The new admin key, in place of one that pcloud makes. */
  sshKeyFile?: string;
  /** Only the job's cluster, and not its whole fleet. */
  oneCluster: boolean;
}

export interface Rotated {
  kinds: RotatedKind[];
  adminKey: string;
  hostKey: string;
  knownHostsLine: string;
  recoveryFile: string;
  secrets: GeneratedSecretFate[];
  leftFiles: string[];
}

const unreachable = {
  cause: 'a rotation needs every member of the fleet, and these do not answer',
  hint: 'Nothing was changed. Bring them back or remove them. The deploy and age keys of one cluster can be rotated with --cluster.',
};

/** Each new key is committed only after the keys that would have opened that commit are replaced. */
export async function rotateKeys(job: Job, wish: RotationWish): Promise<Outcome<Rotated>> {
  // The recovery key opens old commits, and so the age keys in them.
  const kinds = [
    ...new Set<RotatedKind>([...wish.kinds, ...(wish.kinds.includes('recovery') ? ['age' as const] : [])]),
  ];
  const wants = (kind: RotatedKind): boolean => kinds.includes(kind);
  checkWish(wish);
  const adminKey =
    wish.sshKeyFile === undefined ? generateOwnSshKey() : await openOwnSshKey(job, wish.sshKeyFile);
  const clusters = new Clusters(await openFleet(job));
  const signal = await lockKeys(clusters.hub);
  const platform = await openPlatform(clusters.hub);
  const self = operatorInUse(clusters.hub, platform.access);
  // A run that was killed may have put the given key on record already.
  if (bareKey(self.sshKey) !== adminKey.identity.publicKey)
    checkKeysAreUnused(await accessHistory(clusters.hub, platform), [adminKey.identity.publicKey]);

  const targets = kinds.every((kind) => kind === 'admin') ? [] : await reachTargets(job, clusters, wish);
  const platforms = await Promise.all(targets.map((target) => openPlatform(target())));
  await Promise.all(platforms.map(keyHolders));

  const left = new LeftFiles();
  const fates = new Map<string, GeneratedSecretFate[]>();
  const onEach = (steps: (target: () => Session) => Step[]): Step[] => sideBySide(targets.map(steps));
  const steps = [
    ...(wants('admin') ? adminKeySteps(clusters, self.name, adminKey, left) : []),
    ...(wants('recovery') ? [recoveryKeyStep(clusters, left)] : []),
    ...(wants('age') && !job.member ? [ownAgeKeyStep(clusters, self.name, left)] : []),
    ...(wants('age') ? onEach((target) => ageKeySteps(target, left)) : []),
    ...(wants('deploy') ? onEach(deployKeySteps) : []),
    ...(wants('host') ? hostKeySteps(clusters, platform.access.retiringHostKey !== undefined) : []),
    ...(wants('secrets') ? onEach((target) => [secretsStep(target, fates)]) : []),
  ];
  const cautions = await cautionsFor(clusters.hub, wish, platforms);
  const confirmation = { question: 'Go ahead?', preview: cautions.map((line) => `${line}\n`).join('') };
  const preview = await runInOrder(
    clusters.hub,
    steps,
    signal,
    cautions.length > 0 ? confirmation : undefined,
  );

  const { connection, keyring } = clusters.hub;
  const result = {
    kinds,
    adminKey: fingerprint(connection.identity.publicKey),
    hostKey: fingerprint(connection.address.hostKey),
    knownHostsLine: knownHostsLine(connection.address),
    recoveryFile: keyring.path('recovery'),
    secrets: [...fates.values()].flat(),
    leftFiles: [...left.lines],
  };
  return { result, changed: true, preview };
}

function checkWish({ kinds, sshKeyFile, oneCluster }: RotationWish): void {
  if (sshKeyFile !== undefined && !kinds.includes('admin')) {
    throw new PcloudError(
      'invalid-input',
      '--ssh-key names a new admin key',
      'Add `admin`, or leave out --ssh-key.',
    );
  }
  const shared = kinds.find((kind) => ['admin', 'recovery', 'host'].includes(kind));
  if (oneCluster && shared) {
    throw new PcloudError('invalid-input', `a whole fleet has one ${shared} key`, 'Leave out --cluster.');
  }
}

/** Functions, because a new admin key or host key brings new sessions. */
async function reachTargets(job: Job, clusters: Clusters, wish: RotationWish): Promise<(() => Session)[]> {
  if (job.member) {
    const member = await openSession(job);
    return [() => member];
  }
  if (!wish.oneCluster)
    clusters.members = await clusters.onEachMember(unreachable, (name) => clusters.reachMember(name));
  return [() => clusters.hub, ...clusters.members.map((_, index) => () => clusters.members[index]!)];
}

/** What people will notice, or have to do. */
async function cautionsFor(
  { keyring }: Session,
  wish: RotationWish,
  platforms: Platform[],
): Promise<string[]> {
  const wants = (kind: RotatedKind): boolean => wish.kinds.includes(kind);
  const isOwnKey = !keyring.has('sshPrivate') || (await lstat(keyring.path('sshPrivate'))).isSymbolicLink();
  const readers = new Set((await Promise.all(platforms.map(colleaguesIn))).flat());
  return [
    wants('admin') &&
      isOwnKey &&
      wish.sshKeyFile === undefined &&
      'Your SSH key gives way to one without a passphrase. To use another of your own, give --ssh-key.',
    wants('recovery') && 'You will have to store a new recovery key. The old one opens no later backup.',
    wants('host') && 'The git server restarts.',
    wants('host') &&
      readers.size > 0 &&
      `Whoever uses plain git and no pcloud will need a new known_hosts line. That may be: ${[...readers].join(', ')}.`,
    wants('secrets') &&
      'Apps restart with new generated passwords and tokens, and the old ones stop working.',
  ].filter((line) => line !== false);
}

async function colleaguesIn(platform: Platform): Promise<string[]> {
  const environments = await environmentNames(platform);
  return environments.flatMap((environment) => membersOf(platform, environment).map(({ name }) => name));
}
