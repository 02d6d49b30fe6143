// As in Longhorn, a target is read in three rounds, each by its own controller: volumes, backup names, backups.
import { parse } from 'yaml';
import { timestamp } from '../../kube/kinds.ts';
import { forEach, reconcile } from '../../kube/watch.ts';
import type { Launch } from '../image.ts';
import { openStore } from './backup-store.ts';
import { namespaceOf } from './workloads.ts';

const isDue = ({ spec, status }: any) => !status?.lastSyncedAt || spec.syncRequestedAt > status.lastSyncedAt;

export function manageBackups(launch: Launch) {
  return forEach([applyDefaultTarget, syncTarget, syncBackupVolumes, syncBackups], (job) => job(launch));
}

/** A key that the chart's ConfigMap leaves out keeps its value. */
function applyDefaultTarget(launch: Launch) {
  const metadata = { name: 'default', namespace: namespaceOf(launch) };
  let applied: string | undefined;
  return reconcile(launch, ['ConfigMap?metadata.name=longhorn-default-resource'], async ([map]) => {
    const text = map?.data['default-resource.yaml'];
    if (text === applied) return;
    const values = parse(text ?? '') ?? {};
    const given = (key: string) => (key in values ? (values[key] ?? '') : undefined);
    const spec = {
      backupTargetURL: given('backup-target'),
      credentialSecret: given('backup-target-credential-secret'),
      syncRequestedAt: timestamp(),
    };
    await launch.api.create('BackupTarget', { metadata, spec });
    await launch.api.patch('BackupTarget', metadata, { spec });
    applied = text;
  });
}

function syncTarget(launch: Launch) {
  const { api } = launch;
  const namespace = namespaceOf(launch);
  return reconcile(launch, ['BackupTarget', `Secret?metadata.namespace=${namespace}`], async ([target]) => {
    if (!target || (target.spec.backupTargetURL && !isDue(target))) return;
    const report = (message: string) => ({
      available: !message,
      conditions: [{ type: 'Unavailable', status: message ? 'True' : 'False', message }],
    });
    const store = await openStore(launch, target).catch((error: Error) => error);
    if (store instanceof Error) {
      if (!target.spec.backupTargetURL && target.status?.lastSyncedAt) {
        for (const kind of ['Backup', 'BackupVolume']) await api.remove(kind, { namespace });
        await api.setStatus('BackupTarget', target, { lastSyncedAt: null });
      }
      return api.setStatus('BackupTarget', target, report(store.message));
    }
    if (!target.status?.available) return api.setStatus('BackupTarget', target, report(''));
    const now = timestamp();
    await forEach(store.volumes(), (volume) => requestVolumeSync(launch, volume, now));
    await api.setStatus('BackupTarget', target, { lastSyncedAt: now });
  });
}

export function requestVolumeSync(launch: Launch, volumeName: string, syncRequestedAt: string) {
  return launch.api.apply('BackupVolume', {
    metadata: { name: `${volumeName}-default`, namespace: namespaceOf(launch) },
    spec: { backupTargetName: 'default', volumeName, syncRequestedAt },
  });
}

function syncBackupVolumes(launch: Launch) {
  const { api } = launch;
  const namespace = namespaceOf(launch);
  return reconcile(launch, ['BackupVolume'], (backupVolumes) =>
    forEach(backupVolumes.filter(isDue), async (backupVolume) => {
      const { volumeName } = backupVolume.spec;
      const stored = (await openStore(launch)).backupsOf(volumeName);
      const labels = { 'backup-volume': volumeName, 'backup-target': 'default' };
      await forEach(stored, ({ name }) =>
        api.create('Backup', { metadata: { name, namespace, labels }, spec: {} }),
      );
      await api.setStatus('BackupVolume', backupVolume, { ...lastOf(stored), lastSyncedAt: timestamp() });
    }),
  );
}

export function lastOf(stored: any[]) {
  const last = stored.at(-1);
  return { lastBackupName: last?.name ?? '', lastBackupAt: last?.status.snapshotCreatedAt ?? '' };
}

function syncBackups(launch: Launch) {
  return reconcile(launch, ['Backup'], (backups) =>
    forEach(
      backups.filter(({ status }) => !status?.state),
      async (backup) => {
        const { name, labels } = backup.metadata;
        const stored = (await openStore(launch)).backupsOf(labels['backup-volume']);
        const { status } = stored.find((each) => each.name === name);
        await launch.api.setStatus('Backup', backup, {
          ...status,
          state: 'Completed',
          lastSyncedAt: timestamp(),
        });
      },
    ),
  );
}
