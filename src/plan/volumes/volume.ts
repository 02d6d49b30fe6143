import { PcloudError } from '../../model/errors.ts';
import type { KubeObject, ObjectRef } from '../../model/objects.ts';
import type { ClusterWrite } from '../plan.ts';

export interface VolumeObject extends KubeObject {
  spec: {
    capacity: { storage: string };
    accessModes: string[];
    storageClassName?: string;
    volumeMode?: string;
    persistentVolumeReclaimPolicy?: string;
    claimRef?: { name: string; namespace: string; uid?: string };
  };
}

export interface ClaimObject extends KubeObject {
  spec: {
    volumeName?: string;
    accessModes?: string[];
    storageClassName?: string;
    volumeMode?: string;
    resources: { requests: { storage: string } };
  };
}

export interface Owner {
  /** `other` is something that pcloud did not make: a release of the user's own, a pod, a foreign namespace. */
  kind: 'app' | 'share' | 'platform' | 'other';
  name: string;
}

/** A PersistentVolume, and what the cluster and git say of it. */
export interface Volume {
  object: VolumeObject;
  /** The claim that is bound to it now. */
  claim?: ClaimObject;
  /** The environment that it is in, or last was in. */
  environment?: string;
  owner?: Owner;
}

export function volumeRef(name: string): ObjectRef {
  return { apiVersion: 'v1', kind: 'PersistentVolume', name };
}

export function retainVolume(name: string): ClusterWrite {
  return { patch: volumeRef(name), with: { spec: { persistentVolumeReclaimPolicy: 'Retain' } } };
}

export function claimRef({ namespace, name }: { namespace?: string; name: string }): ObjectRef {
  return { apiVersion: 'v1', kind: 'PersistentVolumeClaim', namespace, name };
}

export function describeOwner(owner: Owner | undefined): string {
  if (!owner) return 'none';
  return owner.kind === 'other' ? owner.name : `${owner.kind} ${owner.name}`;
}

/** ENVIRONMENT/CLAIM, of the claim that it has or last had. */
export function claimNameOf({ spec: { claimRef } }: VolumeObject): string | undefined {
  return claimRef && `${claimRef.namespace}/${claimRef.name}`;
}

/** By its own name, or by that of its claim. */
export function findVolume(volumes: Volume[], name: string): Volume {
  const matches = volumes.filter(({ object }) => [object.metadata.name, claimNameOf(object)].includes(name));
  if (matches.length === 1) return matches[0]!;
  const names = matches.map(({ object }) => object.metadata.name);
  throw new PcloudError(
    names.length > 0 ? 'invalid-input' : 'not-found',
    names.length > 0 ? `"${name}" fits several volumes: ${names.join(', ')}` : `there is no volume "${name}"`,
    'Give a name from `pcloud volume list`.',
  );
}

export function requireOwnerless({ object, owner, environment }: Volume): void {
  if (!owner) return;
  const hints = {
    app: `Remove the app first: \`pcloud app remove ${owner.name} --env ${environment}\` keeps its volumes.`,
    share: `Remove the share first, with \`pcloud share remove ${owner.name} --env ${environment}\`.`,
    platform: "pcloud never deletes or moves the platform's volumes.",
    other: 'pcloud deletes and moves only volumes of environments, and only when nothing uses them.',
  };
  throw new PcloudError(
    'refused',
    `the volume ${object.metadata.name} is in use by ${describeOwner(owner)}`,
    hints[owner.kind],
  );
}

/** On a placeholder: the volume that holds a claim whose data a restore did not find. */
export const missingDataLabel = 'pcloud/missing-data';

export function isPlaceholder({ metadata }: KubeObject): boolean {
  return metadata.labels?.[missingDataLabel] !== undefined;
}

/** The claim that a placeholder holds back, unless that has got another volume since. */
export function heldClaimOf(
  volume: VolumeObject & { status?: { phase?: string } },
): VolumeObject['spec']['claimRef'] {
  return isPlaceholder(volume) && volume.status?.phase !== 'Released' ? volume.spec.claimRef : undefined;
}
