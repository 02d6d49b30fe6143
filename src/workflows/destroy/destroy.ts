import { judgeMember } from '../../health/judge-unit.ts';
import { directReader } from '../../health/reader.ts';
import { kinds } from '../../kube/kinds.ts';
import type { Kube } from '../../kube/kube.ts';
import { PcloudError } from '../../model/errors.ts';
import { platformRoot } from '../../model/flux-objects.ts';
import { nextCommand, teardownOf, type Teardown } from '../../model/teardown.ts';
import { describeRemoval } from '../../plan/destroy/describe.ts';
import { namespacesIn, partsIn } from '../../plan/destroy/ownership.ts';
import { sortObjects } from '../../plan/destroy/removal.ts';
import { softServe } from '../../plan/platform/components.ts';
import { runSteps } from '../../steps/run-steps.ts';
import { writeBackup } from '../backup/backup.ts';
import { holdingCluster } from '../bootstrap/bootstrap.ts';
import type { Outcome } from '../carry-out.ts';
import { checkIsMember, keyringOf, readMarker, type ClusterMarker } from '../cluster-marker.ts';
import { reachCluster } from '../connect.ts';
import type { Job } from '../job.ts';
import { isUnderWay, readRestoreRecord } from '../restore/record.ts';
import { operatorSession, type Session } from '../session.ts';
import { backupFileFor, checkEarlierBackup, consultGit, type BackupChoice } from './from-git.ts';
import { readEverything } from './inventory.ts';
import { removalSteps } from './steps.ts';

export interface DestroyWish {
  deleteData: boolean;
  backup?: BackupChoice;
}

export interface Destroyed {
  name: string;
  /** The file of the last backup. */
  backup?: string;
  keyFolder: string;
  spared: string[];
}

/** Checked, and yet to be confirmed and run. */
export interface Destruction {
  result: Destroyed;
  /** Empty if nothing is left to remove. */
  preview: string;
  run(): Promise<void>;
}

/** The result is undefined for a cluster that holds nothing of pcloud's. */
export async function destroy(job: Job, wish: DestroyWish): Promise<Outcome<Destroyed | undefined>> {
  const destruction = await prepareDestruction(job, wish);
  const { result, preview = '' } = destruction ?? {};
  const changed = preview !== '';
  if (job.dryRun) return { result, changed, preview };
  if (destruction && changed) {
    const { name } = destruction.result;
    const question = `Destroy the cluster ${name}${wish.deleteData ? ', and delete its data for good' : ''}?`;
    await job.confirm({ question, preview, name });
    await destruction.run();
  }
  return { result, changed };
}

/** Takes the cluster's lock and changes nothing else. It asks nothing, so the caller can ask once for a larger job. */
export async function prepareDestruction(outer: Job, wish: DestroyWish): Promise<Destruction | undefined> {
  const reached = await reachCluster(outer);
  outer.note(`Cluster: context "${reached.context}" at ${reached.server}`);
  if (!(await readMarker(reached))) return undefined;
  const job = outer.dryRun ? outer : await holdingCluster(outer, reached, 'destroy');
  const kube = reached.withSignal(job.signal);
  const [marker, objects] = await Promise.all([readMarker(kube), readEverything(kube)]);
  if (!marker) return undefined;
  if (job.member) checkIsMember(marker, job.member);
  const { deleteData } = wish;
  const earlier = teardownOf(marker);
  if (earlier?.state === 'deleting' && !deleteData)
    throw new PcloudError(
      'refused',
      `the deletion of the data of ${earlier.name} has begun`,
      nextCommand(earlier),
    );

  const { session, ...known } = await consult(job, kube, marker, wish);
  const parts = partsIn(objects, [...marker.components.split(','), ...(earlier?.parts ?? [])]);
  const namespaces = earlier?.state === 'deleting' ? earlier.namespaces : namespacesIn(objects, parts);
  const teardown: Teardown = { ...known, state: deleteData ? 'deleting' : 'keeping', parts, namespaces };
  const sorted = sortObjects(objects, { parts, namespaces, deleteData });
  if (sorted.blockers.length > 0) {
    const cause = ['TeardownBlocked:', ...sorted.blockers].join('\n  ');
    throw new PcloudError('refused', cause, 'Nothing was changed. Clear that, then run the command again.');
  }

  const isDone =
    earlier?.state === 'kept' && !deleteData && Object.values(sorted.removal).flat().length === 0;
  const { name, backup } = teardown;
  const notes = [
    ...(deleteData && job.member ? [`The repos and git users of ${name} are deleted too.\n`] : []),
    ...(session && backup ? [`First, the repos are backed up to ${backup}\n`] : []),
    ...(deleteData && !backup && (job.member ?? !marker.hub) ? ['No backup of the repos is taken.\n'] : []),
  ];
  return {
    result: { name, backup, keyFolder: keyringOf(marker).folder, spared: sorted.spared },
    preview: isDone ? '' : describeRemoval(objects, sorted, teardown) + notes.join(''),
    async run() {
      if (isDone) return;
      if (session && backup) await writeBackup(session, backup);
      await runSteps(removalSteps(job, kube, teardown, objects), job);
    },
  };
}

type Known = Pick<Teardown, 'name' | 'backup' | 'starter' | 'wasLive'> & {
  /** Set if the backup is yet to be made. */
  session?: Session;
};

/** What git says while it runs, and afterwards what an earlier run noted of it. */
async function consult(job: Job, kube: Kube, marker: ClusterMarker, wish: DestroyWish): Promise<Known> {
  const earlier = teardownOf(marker);
  const root = await kube.get({ ...kinds.Kustomization, ...platformRoot });
  const isLive = root !== undefined && (earlier?.state ?? 'kept') === 'kept';
  const name = job.member?.name ?? earlier?.name ?? marker.repo.split('--').at(-1)!;
  if (marker.hub !== undefined) {
    const known = { name, backup: earlier?.backup, wasLive: isLive || Boolean(earlier?.wasLive) };
    if (!job.member || !wish.deleteData || earlier?.state === 'deleting') return known;
    const session = await operatorSession(job, kube, marker);
    return { ...known, session, backup: await backupFileFor(session, wish.backup) };
  }
  if (!isLive) {
    if (earlier && wish.deleteData) checkEarlierBackup(earlier, wish.backup);
    const needsBackup = !earlier && wish.deleteData && wish.backup !== false;
    const last = needsBackup ? await lastBackupWithoutFlux(job, kube, marker, wish.backup) : {};
    return earlier ?? { name, wasLive: false, ...last };
  }
  const session = await operatorSession(job, kube, marker);
  const backup = await backupFileFor(session, wish.backup);
  const { starter, name: inGit = name } = await consultGit(session, wish.backup);
  if (!starter && !wish.deleteData) {
    throw new PcloudError(
      'refused',
      'neither the git server nor this machine has the platform repo, so no bootstrap could start the server again',
      'Nothing was changed. Bring git back first, with `pcloud repair` or `pcloud restore`.',
    );
  }
  return { name: inGit, backup, starter: wish.deleteData ? undefined : starter, wasLive: true, session };
}

/** Flux may be missing because someone removed it, and then the git server holds all the work as before. */
async function lastBackupWithoutFlux(
  job: Job,
  kube: Kube,
  marker: ClusterMarker,
  choice: BackupChoice,
): Promise<Pick<Known, 'session' | 'backup'>> {
  const server = { ...kinds.Deployment, name: softServe.name, namespace: softServe.namespace };
  const [{ state }, record] = await Promise.all([
    judgeMember(server, directReader(kube)),
    readRestoreRecord(kube),
  ]);
  if (state !== 'ready' || isUnderWay(record)) return {};
  const session = await operatorSession(job, kube, marker);
  const { starter } = await consultGit(session, choice);
  return starter ? { session, backup: await backupFileFor(session, choice) } : {};
}
