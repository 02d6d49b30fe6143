import { cp, mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { named, ownerReference, timestamp } from '../../kube/kinds.ts';
import { forEach, reconcile } from '../../kube/watch.ts';
import type { Launch } from '../image.ts';

/** Reports each volume's state. Deleting a volume deletes its data, its PersistentVolume and its claim. */
export function manageVolumes(launch: Launch) {
  const { api, paths, settings } = launch;
  return reconcile(launch, ['Volume', 'PersistentVolume', 'Pod?status.phase=Running'], (volumes, pvs, pods) =>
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
      const user = claim && pods.find((pod) => mounts(pod, claim));
      const robustness = volume.spec.numberOfReplicas > settings.nodes ? 'degraded' : 'healthy';
      await api.setStatus('Volume', volume, {
        state: user ? 'attached' : 'detached',
        robustness: user ? robustness : 'unknown',
        currentNodeID: user?.spec.nodeName ?? '',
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
