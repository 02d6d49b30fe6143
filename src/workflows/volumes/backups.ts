import { awaitReady } from '../../health/await-ready.ts';
import { kinds } from '../../kube/kinds.ts';
import { refOf } from '../../kube/objects.ts';
import { claimKey } from '../../model/backup.ts';
import { PcloudError } from '../../model/errors.ts';
import { backupTargetRef, longhornNamespace, scheduleName, type BackupTarget } from '../../model/longhorn.ts';
import type { KubeObject } from '../../model/objects.ts';
import { backupsByClaim, type VolumeBackup } from '../../plan/backup/volume-backups.ts';
import { runSteps } from '../../steps/run-steps.ts';
import type { Step } from '../../steps/step.ts';
import { needsOperator } from '../access/colleague.ts';
import { readFreshness } from '../backup/freshness.ts';
import { readVolumeBackups } from '../backup/target.ts';
import type { Job } from '../job.ts';
import { openSession, type Session } from '../session.ts';

export interface BackupRow {
  environment: string;
  claim: string;
  time: string;
}

/** This cluster's, by ENVIRONMENT/CLAIM and newest first. */
export async function backupsOnTarget(session: Session): Promise<Map<string, VolumeBackup[]>> {
  const { job, observer, marker } = session;
  const url = await targetOf(session);
  let backups: VolumeBackup[] = [];
  const read: Step = {
    title: 'Read the backup target',
    run: async (context) => (backups = await readVolumeBackups(observer, url, context, job.note)),
  };
  await runSteps([read], job);
  return backupsByClaim(backups, marker.id);
}

export async function listVolumeBackups(job: Job, environment?: string): Promise<BackupRow[]> {
  const byClaim = [...(await backupsOnTarget(await openSession(job)))].sort(([a], [b]) => a.localeCompare(b));
  return byClaim
    .flatMap(([, backups]) => backups)
    .map(({ claim, time }) => ({ environment: claim.namespace, claim: claim.name, time }))
    .filter((row) => row.environment === (environment ?? row.environment));
}

/** Runs the schedule's job now. Longhorn's job succeeds even when a backup fails, so each is looked for afterwards. */
export async function backUpVolumes(job: Job): Promise<BackupRow[]> {
  const session = await openSession(job);
  const { kube, observer } = session;
  const before = await backupsOnTarget(session);
  const { volumes } = await readFreshness(observer);
  const run: Step = {
    title: 'Back up every volume',
    async run(context) {
      const cronJob = {
        apiVersion: 'batch/v1',
        kind: 'CronJob',
        namespace: longhornNamespace,
        name: scheduleName,
      };
      const schedule = await kube.get<KubeObject & { spec: { jobTemplate: { spec: object } } }>(cronJob);
      if (!schedule)
        throw new PcloudError(
          'not-found',
          `Longhorn has no schedule ${scheduleName}`,
          'See `pcloud status`.',
        );
      const metadata = {
        namespace: longhornNamespace,
        name: `${scheduleName}-now-${Date.now().toString(36)}`,
      };
      const manifest = {
        ...kinds.Job,
        metadata,
        spec: { ...schedule.spec.jobTemplate.spec, ttlSecondsAfterFinished: 86_400 },
      };
      await context.effect('start the backup job', () => kube.create(manifest));
      await awaitReady(observer, [refOf(manifest)], context);
    },
  };
  await runSteps([run], job);
  const after = await backupsOnTarget(session);
  const rows = volumes
    .filter(({ missing }) => !missing)
    .map(({ namespace, claim }) => {
      const key = claimKey({ namespace, name: claim });
      const made = after.get(key)?.find(({ name }) => !before.get(key)?.some((old) => old.name === name));
      return { environment: namespace, claim, time: made?.time ?? '' };
    });
  const failed = rows.filter(({ time }) => !time).map(({ environment, claim }) => `${environment}/${claim}`);
  if (failed.length === 0) return rows;
  throw new PcloudError(
    'unhealthy',
    `Longhorn made no backup of ${failed.join(', ')}`,
    `See why with: kubectl -n ${longhornNamespace} get backups.longhorn.io`,
  );
}

async function targetOf({ kube, colleague }: Session): Promise<string> {
  if (colleague) throw needsOperator('use the volume backups');
  const url = (await kube.get<BackupTarget>(backupTargetRef))?.spec.backupTargetURL;
  if (url) return url;
  throw new PcloudError(
    'not-found',
    'the cluster has no backup target',
    'Set one with `pcloud config set backups.target=URL`.',
  );
}
