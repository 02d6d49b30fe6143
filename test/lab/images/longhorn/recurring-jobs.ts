import { randomBytes } from 'node:crypto';
import { ownerReference, pathOf, timestamp } from '../../kube/kinds.ts';
import { forEach, reconcile } from '../../kube/watch.ts';
import type { Launch } from '../image.ts';
import { openStore } from './backup-store.ts';
import { lastOf, requestVolumeSync } from './backup-target.ts';
import { namespaceOf } from './workloads.ts';

/** Each RecurringJob gets a CronJob, which the real controller manager runs. */
export function manageRecurringJobs(launch: Launch) {
  const { api, container, worker } = launch;
  return reconcile(launch, ['RecurringJob'], (jobs) =>
    forEach(jobs, (job) => {
      const { name, namespace } = job.metadata;
      const pod = {
        restartPolicy: 'OnFailure',
        serviceAccountName: worker.pod.spec.serviceAccountName,
        containers: [
          { name, image: container.image, command: ['longhorn-manager', '-d', 'recurring-job', name] },
        ],
      };
      return api.apply('CronJob', {
        metadata: { name, namespace, ownerReferences: [ownerReference('RecurringJob', job)] },
        spec: {
          schedule: job.spec.cron,
          concurrencyPolicy: 'Forbid',
          jobTemplate: { spec: { template: { spec: pod } } },
        },
      });
    }),
  );
}

/** Like Longhorn's, it succeeds even if a volume's backup fails. */
export async function runRecurringJob(launch: Launch) {
  const { api } = launch;
  const namespace = namespaceOf(launch);
  const job = await api.get('RecurringJob', { name: launch.command.at(-1), namespace });
  const detached = await api.get('Setting', { name: 'allow-recurring-job-while-volume-detached', namespace });
  const { items } = await api.send('GET', pathOf('Volume', { namespace }));
  const covered = items.filter(
    ({ metadata, status }) =>
      groupsOf(metadata.labels).some((group) => job.spec.groups.includes(group)) &&
      !status?.restoreRequired &&
      status?.robustness !== 'faulted' &&
      (status?.state === 'attached' || detached?.value === 'true'),
  );
  if (job.spec.task !== 'backup') return;
  await forEach(covered, (volume) => backUp(launch, job, volume)).catch((error) => launch.log(error.message));
}

function groupsOf(labels: object = {}): string[] {
  const own = Object.keys(labels).filter((key) => /^recurring-job(-group)?\.longhorn\.io\//.test(key));
  return own.length === 0
    ? ['default']
    : own.map((key) => key.replace('recurring-job-group.longhorn.io/', ''));
}

async function backUp(launch: Launch, job: any, { metadata, spec, status }: any) {
  const { api } = launch;
  const { name: volume, namespace } = metadata;
  const store = await openStore(launch);
  const name = `backup-${randomBytes(8).toString('hex')}`;
  store.write(volume, name, {
    volumeName: volume,
    volumeSize: spec.size,
    snapshotCreatedAt: timestamp(),
    labels: {
      ...job.spec.labels,
      RecurringJob: job.metadata.name,
      KubernetesStatus: JSON.stringify(status.kubernetesStatus),
      'longhorn.io/volume-access-mode': spec.accessMode,
    },
  });
  const labels = { 'backup-volume': volume, 'backup-target': 'default' };
  await api.create('Backup', { metadata: { name, namespace, labels }, spec: { snapshotName: name } });
  for (const old of store.backupsOf(volume).slice(0, -job.spec.retain)) {
    store.remove(volume, old.name);
    await api.remove('Backup', { name: old.name, namespace });
  }
  await api.setStatus(
    'BackupVolume',
    await requestVolumeSync(launch, volume, timestamp()),
    lastOf(store.backupsOf(volume)),
  );
}
