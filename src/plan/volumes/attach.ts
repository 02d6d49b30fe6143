import { PcloudError } from '../../model/errors.ts';
import type { ObjectRef } from '../../model/objects.ts';
import { amountOf } from '../catalog/resources.ts';
import type { ClusterWrite, Plan } from '../plan.ts';
import {
  claimNameOf,
  claimRef,
  findVolume,
  retainVolume,
  volumeRef,
  type ClaimObject,
  type Volume,
  type VolumeObject,
} from './volume.ts';

/** Holds the claim that is to be made, for as long as an attachment is unfinished. */
const pendingAnnotation = 'pcloud/attaching';

/** Holds the ENVIRONMENT/CLAIM that the volume went by, which a second run of the command still gives. */
const originAnnotation = 'pcloud/attached-from';

export interface AttachTarget {
  namespace: string;
  name: string;
  /** The claim of that name that the app has now. */
  present?: ClaimObject;
  /** The pods that mount that claim. Their controllers replace them. */
  pods: ObjectRef[];
}

/** The claim that an interrupted attachment was about to make. */
export function pendingClaimOf({ metadata }: VolumeObject): ClaimObject | undefined {
  const text = metadata.annotations?.[pendingAnnotation];
  return text === undefined ? undefined : (JSON.parse(text) as ClaimObject);
}

/** As `findVolume`, and also by the name that a volume had before it was reserved for a claim in `namespace`. */
export function findAttachable(volumes: Volume[], name: string, namespace: string): Volume {
  const moved = volumes.filter(
    ({ object: { metadata, spec } }) =>
      metadata.annotations?.[originAnnotation] === name && spec.claimRef?.namespace === namespace,
  );
  const isCurrent = volumes.some(({ object }) => claimNameOf(object) === name);
  return moved.length === 1 && !isCurrent ? moved[0]! : findVolume(volumes, name);
}

/**
 * Swaps the volume behind a claim. Both volumes are set to Retain first, and each names a claim throughout, so
 * at no point can one be deleted, or be taken by another environment's pending claim.
 */
export function planAttach({ object, claim: leftover }: Volume, target: AttachTarget): Plan {
  const { namespace, name, present, pods } = target;
  const [volume, ref] = [volumeRef(object.metadata.name), claimRef(target)];
  const pending = pendingClaimOf(object);
  const mark = (text: string | null): object => ({ annotations: { [pendingAnnotation]: text } });
  const finish = { patch: volume, with: { metadata: mark(null) } };
  if (present?.spec.volumeName === volume.name) {
    return pending ? [{ type: 'cluster', title: 'Attach the volume', writes: [finish] }] : [];
  }

  const isPending = pending?.metadata.namespace === namespace && pending.metadata.name === name;
  const wanted = isPending ? pending : claimFor(object, target);
  const displaced = present?.spec.volumeName;
  const protect: ClusterWrite[] = [
    ...(displaced ? [retainVolume(displaced)] : []),
    {
      patch: volume,
      with: {
        // Of two who attach one volume at once, the second is refused here.
        metadata: { ...mark(JSON.stringify(wanted)), resourceVersion: object.metadata.resourceVersion },
        spec: { persistentVolumeReclaimPolicy: 'Retain' },
      },
    },
  ];
  const origin =
    isPending && claimNameOf(object) === `${namespace}/${name}` ? undefined : claimNameOf(object);
  const reserve = {
    patch: volume,
    with: {
      metadata: origin && { annotations: { [originAnnotation]: origin } },
      spec: { claimRef: { namespace, name, uid: null, resourceVersion: null } },
    },
  };
  return [
    { type: 'cluster', title: 'Protect the volumes', writes: protect },
    ...(leftover ? planRemoval('Free the volume', claimRef(leftover.metadata), []) : []),
    { type: 'cluster', title: `Reserve the volume for ${name}`, writes: [reserve] },
    ...(present ? planRemoval("Free the app's present volume", ref, pods) : []),
    { type: 'cluster', title: 'Attach the volume', writes: [{ apply: { ...wanted } }] },
    // Changing the volume during the binding would put that off for 15 s. Afterwards, the change also wakes a
    // pod whose claim the scheduler saw too early, and which it would leave Pending for five minutes.
    { type: 'ready', title: `Wait until the claim ${name} is bound`, objects: [ref] },
    { type: 'cluster', title: 'Record the attachment', writes: [finish] },
  ];
}

/** A pod that replaces one of these stays Pending while the claim is being deleted, and does not hold it. */
function planRemoval(title: string, claim: ObjectRef, pods: ObjectRef[]): Plan {
  return [
    { type: 'cluster', title, writes: [claim, ...pods].map((ref) => ({ delete: ref })) },
    { type: 'gone', title: `Wait until the claim ${claim.name} is gone`, objects: [claim] },
  ];
}

/** The app's claim as Helm or Flux made it, so that they go on owning it. */
function claimFor({ metadata, spec }: VolumeObject, { namespace, name, present }: AttachTarget): ClaimObject {
  const { capacity, accessModes, storageClassName = '', volumeMode } = spec;
  const asked = present?.spec ?? {
    accessModes,
    storageClassName,
    volumeMode,
    resources: { requests: capacity },
  };
  const { storage } = asked.resources.requests;
  const misfit =
    (amountOf(storage) > amountOf(capacity.storage) &&
      `${storage}, and the volume has ${capacity.storage}`) ||
    ((asked.storageClassName ?? '') !== storageClassName &&
      `the storage class "${asked.storageClassName}"`) ||
    (asked.volumeMode !== volumeMode && `the volume mode ${asked.volumeMode}`) ||
    (asked.accessModes?.some((mode) => !accessModes.includes(mode)) &&
      `the access ${asked.accessModes.join()}`);
  if (misfit) {
    throw new PcloudError(
      'refused',
      `the volume ${metadata.name} does not fit the claim ${name}, which asks for ${misfit}`,
      'Install the app under another --name with a volume like this one, and attach it there. It can grow later.',
    );
  }
  const annotations = Object.entries(present?.metadata.annotations ?? { 'helm.sh/resource-policy': 'keep' });
  return {
    apiVersion: 'v1',
    kind: 'PersistentVolumeClaim',
    metadata: {
      name,
      namespace,
      labels: present?.metadata.labels,
      // Kubernetes's own describe the old binding.
      annotations: Object.fromEntries(annotations.filter(([key]) => !key.includes('kubernetes.io/'))),
    },
    spec: { ...asked, volumeName: metadata.name },
  };
}
