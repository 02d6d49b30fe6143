import type { Plan } from '../plan.ts';
import type { PersistentVolume } from './delete.ts';

const snapshotKind = { apiVersion: 'longhorn.io/v1beta2', kind: 'Snapshot' };

export function isLonghornVolume(volume: PersistentVolume | undefined): volume is PersistentVolume {
  return volume?.spec.csi?.driver === 'driver.longhorn.io';
}

/** Named for the commit that the data belongs to, so that a second run takes no second snapshot. */
export function planSnapshots(volumes: PersistentVolume[], commit: string): Plan {
  if (volumes.length === 0) return [];
  const snapshots = volumes.map(({ spec }) => {
    const volume = spec.csi!.volumeHandle;
    return {
      ...snapshotKind,
      metadata: { name: `${volume}-${commit.slice(0, 7)}`, namespace: 'longhorn-system' },
      spec: { volume, createSnapshot: true },
    };
  });
  const objects = snapshots.map(({ metadata }) => ({ ...snapshotKind, ...metadata }));
  return [
    { type: 'cluster', title: 'Snapshot the volumes', writes: snapshots.map((apply) => ({ apply })) },
    { type: 'snapshots', title: 'Wait for the snapshots', objects },
  ];
}
