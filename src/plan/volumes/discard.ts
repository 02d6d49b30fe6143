import { shareLabel } from '../../model/shares.ts';
import type { Plan } from '../plan.ts';
import { planRelease, planVolumeDeletion } from './delete.ts';
import { claimRef, volumeRef, type Volume, type VolumeObject } from './volume.ts';

export function isRemoteShare({ metadata }: VolumeObject): boolean {
  return metadata.labels?.[shareLabel] !== undefined;
}

/** Deletes volumes with their data and their claims. Of a remote share, only the Kubernetes objects go. */
export function planDiscard(volumes: Volume[]): Plan {
  const claims = volumes.flatMap(({ claim }) => (claim ? claimRef(claim.metadata) : []));
  const objects = volumes.map(({ object }) => object);
  const remote = objects.filter(isRemoteShare).map(({ metadata }) => volumeRef(metadata.name));
  const forget: Plan = [
    { type: 'cluster', title: 'Forget the remote shares', writes: remote.map((ref) => ({ delete: ref })) },
    { type: 'gone', title: 'Wait until the remote shares are gone', objects: remote },
  ];
  return [
    ...planRelease(objects),
    ...planVolumeDeletion(claims, objects),
    ...(remote.length > 0 ? forget : []),
  ];
}
