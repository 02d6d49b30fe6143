import { cp, mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { named, ownerReference, timestamp } from '../../kube/kinds.ts';
import { forEach, reconcile } from '../../kube/watch.ts';
import type { Launch } from '../image.ts';
import { decodeBackupUrl, openStore } from './backup-store.ts';

/** Reports each volume's state. Deleting a volume deletes its data, its PersistentVolume and its claim. */
export function manageVolumes(launch: Launch) {
  const { api, paths } = launch;
  return reconcile(
    launch,
    ['Volume', 'PersistentVolume', 'Pod?status.phase=Running', 'BackupVolume', 'Node'],
    (volumes, pvs, pods, backedUp, nodes) =>
      forEach(volumes, async (volume) => {
        const { name, deletionTimestamp } = volume.metadata;
        const pv = pvs.find(({ spec }) => spec.csi?.volumeHandle === name);
        const claim = pv?.spec.claimRef;
        if (deletionTimestamp) {
          await rm(join(paths.volumes, name), { recursive: true, force: true });
          if (pv) await api.remove('PersistentVolume', pv.metadata);
          if (pv?.status.phase === 'Bound') await api.remove('PersistentVolumeClaim', claim);
          return api.patch('Volume', volume.metadata, { metadata: { finalizers: null } });
        }
        if (!volume.metadata.finalizers)
          return api.patch('Volume', volume.metadata, { metadata: { finalizers: ['longhorn.io'] } });
        if (volume.status?.robustness === 'faulted') return;
        if (volume.spec.fromBackup && volume.status?.restoreRequired !== false)
          return restore(launch, volume);
        const last = backedUp.find(({ spec }) => spec.volumeName === name)?.status;
        const user = claim && pods.find((pod) => mounts(pod, claim));
        const robustness = volume.spec.numberOfReplicas > nodes.length ? 'degraded' : 'healthy';
        await api.setStatus('Volume', volume, {
          state: user ? 'attached' : 'detached',
          robustness: user ? robustness : 'unknown',
          currentImage: volume.spec.image ?? '',
          currentNodeID: user?.spec.nodeName ?? '',
          lastBackup: last?.lastBackupName ?? '',
          lastBackupAt: last?.lastBackupAt ?? '',
          kubernetesStatus: {
            pvName: pv?.metadata.name ?? '',
            pvStatus: pv?.status.phase ?? '',
            namespace: claim?.namespace ?? '',
            pvcName: claim?.name ?? '',
          },
        });
      }),
  );
}

/** The files arrive between two changes of the status, so a pod that started early would miss them. */
async function restore(launch: Launch, listed: any) {
  const { api, paths } = launch;
  const volume = await api.get('Volume', listed.metadata);
  if (!volume.status?.restoreInitiated)
    return api.setStatus('Volume', volume, { restoreInitiated: true, restoreRequired: true });
  if (!volume.status.restoreRequired) return;
  const from = decodeBackupUrl(volume.spec.fromBackup);
  try {
    (await openStore(launch)).read(from.volume, from.backup, join(paths.volumes, volume.metadata.name));
  } catch ({ message }: any) {
    const conditions = [{ type: 'Restore', status: 'False', reason: 'RestoreFailure', message }];
    return api.setStatus('Volume', volume, { robustness: 'faulted', conditions });
  }
  await api.setStatus('Volume', volume, { restoreRequired: false });
}

function mounts({ metadata, spec }: any, claim: any): boolean {
  return (
    metadata.namespace === claim.namespace &&
    spec.volumes?.some(({ persistentVolumeClaim }) => persistentVolumeClaim?.claimName === claim.name)
  );
}

/** A snapshot is a copy of the volume's folder. */
export function manageSnapshots(launch: Launch) {
  const { api, paths } = launch;
  const taken = new Set<string>();
  return reconcile(launch, ['Snapshot', 'Volume'], (snapshots, volumes) =>
    forEach(snapshots, async (snapshot) => {
      const { metadata, spec, status } = snapshot;
      const volume = named(volumes, spec.volume, metadata.namespace);
      if (!volume || !spec.createSnapshot || status?.readyToUse || taken.has(metadata.uid)) return;
      const source = join(paths.volumes, spec.volume);
      await mkdir(source, { recursive: true });
      await cp(source, join(paths.snapshots, metadata.name), { recursive: true });
      await api.patch('Snapshot', metadata, {
        metadata: {
          labels: { longhornvolume: spec.volume },
          ownerReferences: [ownerReference('Volume', volume)],
        },
      });
      await api.setStatus('Snapshot', snapshot, {
        readyToUse: true,
        userCreated: true,
        creationTime: timestamp(),
      });
      taken.add(metadata.uid);
    }),
  );
}
