import type { KubeObject, ObjectRef } from '../../model/objects.ts';
import type { ClusterWrite, Plan } from '../plan.ts';
import { isPlaceholder, volumeRef } from './volume.ts';

export interface PersistentVolume extends KubeObject {
  spec: {
    claimRef?: { name: string; namespace: string; uid?: string };
    csi?: { driver: string; volumeHandle: string };
  };
}

/**
 * Deletes claims, and has each volume's provisioner delete its data, also where the claim is gone already.
 * The policy changes first, so that after an interruption the volume is either whole or on its way out.
 * A volume that no provisioner made, such as a network share, is left as it is.
 */
export function planVolumeDeletion(claims: ObjectRef[], volumes: PersistentVolume[]): Plan {
  const provisioned = volumes.filter(isProvisioned).map(({ metadata }) => volumeRef(metadata.name));
  const placeholders = volumes.filter(isPlaceholder).map(({ metadata }) => volumeRef(metadata.name));
  const writes: ClusterWrite[] = [
    ...provisioned.map((patch) => ({ patch, with: { spec: { persistentVolumeReclaimPolicy: 'Delete' } } })),
    ...[...claims, ...placeholders].map((ref) => ({ delete: ref })),
  ];
  if (writes.length === 0) return [];
  return [
    { type: 'cluster', title: 'Delete the volumes', writes },
    {
      type: 'gone',
      title: 'Wait until the volumes are gone',
      objects: [...claims, ...provisioned, ...placeholders],
    },
  ];
}

export function isProvisioned({ metadata }: KubeObject): boolean {
  return metadata.annotations?.['pv.kubernetes.io/provisioned-by'] !== undefined;
}

/** A provisioner deletes only a Released volume: one whose claimRef has the UID of no claim. */
export function planRelease(volumes: PersistentVolume[]): Plan {
  const writes = volumes.filter(({ spec }) => !spec.claimRef?.uid).map(release);
  return writes.length > 0 ? [{ type: 'cluster', title: 'Release the volumes', writes }] : [];
}

function release({ metadata, spec }: PersistentVolume): ClusterWrite {
  const { namespace = 'default', name = metadata.name } = spec.claimRef ?? {};
  return {
    patch: volumeRef(metadata.name),
    with: {
      metadata: { resourceVersion: metadata.resourceVersion },
      spec: { claimRef: { namespace, name, uid: metadata.uid } },
    },
  };
}
