import type { KubeObject, ObjectRef } from '../../model/objects.ts';
import type { ClusterWrite, Plan } from '../plan.ts';

export interface PersistentVolume extends KubeObject {
  spec: {
    claimRef?: { name: string; namespace: string };
    csi?: { driver: string; volumeHandle: string };
  };
}

/**
 * Deletes claims, and has each volume's provisioner delete its data, also where the claim is gone already.
 * The policy changes first, so that after an interruption the volume is either whole or on its way out.
 * A volume that no provisioner made, such as a network share, is left as it is.
 */
export function planVolumeDeletion(claims: ObjectRef[], volumes: PersistentVolume[]): Plan {
  const provisioned = volumes
    .filter(({ metadata }) => metadata.annotations?.['pv.kubernetes.io/provisioned-by'])
    .map(({ apiVersion, kind, metadata }): ObjectRef => ({ apiVersion, kind, name: metadata.name }));
  const writes: ClusterWrite[] = [
    ...provisioned.map((patch) => ({ patch, with: { spec: { persistentVolumeReclaimPolicy: 'Delete' } } })),
    ...claims.map((claim) => ({ delete: claim })),
  ];
  if (writes.length === 0) return [];
  return [
    { type: 'cluster', title: 'Delete the volumes', writes },
    { type: 'gone', title: 'Wait until the volumes are gone', objects: [...claims, ...provisioned] },
  ];
}
