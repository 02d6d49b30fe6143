import { shareLabel } from '../../model/shares.ts';
import type { ClusterWrite, Plan } from '../plan.ts';
import { planVolumeDeletion } from './delete.ts';
import { claimRef, volumeRef, type Volume, type VolumeObject } from './volume.ts';

export function isRemoteShare({ metadata }: VolumeObject): boolean {
  return metadata.labels?.[shareLabel] !== undefined;
}

/** Deletes volumes with their data and their claims. Of a remote share, only the Kubernetes objects go. */
export function planDiscard(volumes: Volume[]): Plan {
  const claims = volumes.flatMap(({ claim }) => (claim ? claimRef(claim.metadata) : []));
  const objects = volumes.map(({ object }) => object);
  const releases = objects.filter(({ spec }) => !spec.claimRef?.uid).map(release);
  const remote = objects.filter(isRemoteShare).map(({ metadata }) => volumeRef(metadata.name));
  const forget: Plan = [
    { type: 'cluster', title: 'Forget the remote shares', writes: remote.map((ref) => ({ delete: ref })) },
    { type: 'gone', title: 'Wait until the remote shares are gone', objects: remote },
  ];
  return [
    releases.length > 0 ? [{ type: 'cluster', title: 'Release the volumes', writes: releases }] : [],
    ...planVolumeDeletion(claims, objects),
    ...(remote.length > 0 ? forget : []),
  ];
}

/** A provisioner deletes only a Released volume: one whose claimRef has the UID of no claim. */
function release({ metadata, spec }: VolumeObject): ClusterWrite {
  const { namespace = 'default', name = metadata.name } = spec.claimRef ?? {};
  return {
    patch: volumeRef(metadata.name),
    with: {
      metadata: { resourceVersion: metadata.resourceVersion },
      spec: { claimRef: { namespace, name, uid: metadata.uid } },
    },
  };
}
