import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { hasCondition, named } from '../../kube/kinds.ts';
import { parseQuantity } from '../../kube/quantity.ts';
import { forEach, reconcile, until } from '../../kube/watch.ts';
import { longhornDriver } from '../../node/volumes.ts';
import type { Launch } from '../image.ts';
import { asLeader } from '../leader.ts';
import { isRolledOut, namespaceOf } from './workloads.ts';

export function runProvisioner(launch: Launch) {
  const { api } = launch;
  return asLeader(launch, 'csi-provisioner', async () => {
    await untilUsable(launch);
    await reconcile(
      launch,
      ['PersistentVolumeClaim', 'PersistentVolume', 'StorageClass'],
      (claims, pvs, classes) =>
        Promise.all([
          forEach(claims.filter(awaitsVolume), (claim) => {
            const storageClass = named(classes, claim.spec.storageClassName);
            return (
              storageClass &&
              !named(pvs, `pvc-${claim.metadata.uid}`) &&
              provision(launch, claim, storageClass)
            );
          }),
          forEach(pvs.filter(awaitsDeletion), async ({ metadata, spec }) => {
            await api.remove('Volume', { name: spec.csi.volumeHandle, namespace: namespaceOf(launch) });
            await api.patch('PersistentVolume', metadata, { metadata: { finalizers: null } });
            await api.remove('PersistentVolume', metadata);
          }),
        ]),
    );
  });
}

export function runResizer(launch: Launch) {
  const { api } = launch;
  return asLeader(launch, 'csi-resizer', () =>
    reconcile(launch, ['PersistentVolumeClaim', 'PersistentVolume'], (claims, pvs) =>
      forEach(claims, async (claim) => {
        const pv = named(pvs, claim.spec.volumeName);
        if (claim.status.phase !== 'Bound' || pv?.spec.csi?.driver !== longhornDriver) return;
        const { storage } = claim.spec.resources.requests;
        if (parseQuantity(storage) <= parseQuantity(claim.status.capacity.storage)) return;
        const volume = { name: pv.spec.csi.volumeHandle, namespace: namespaceOf(launch) };
        await api.patch('Volume', volume, { spec: { size: String(parseQuantity(storage)) } });
        await api.patch('PersistentVolume', pv.metadata, { spec: { capacity: { storage } } });
        await api.setStatus('PersistentVolumeClaim', claim, { capacity: { storage } });
      }),
    ),
  );
}

function untilUsable(launch: Launch) {
  const kinds = [
    `CSIDriver?metadata.name=${longhornDriver}`,
    'DaemonSet?metadata.name=longhorn-csi-plugin',
    'Deployment?metadata.name=csi-attacher',
    'EngineImage',
    'Longhorn.Node',
  ];
  return until(
    launch,
    kinds,
    ([driver], [plugin], [attacher], engines, nodes) =>
      driver &&
      isRolledOut(plugin) &&
      attacher?.status.availableReplicas > 0 &&
      engines.some(({ status }) => status?.state === 'deployed') &&
      nodes.some((node) => hasCondition(node, 'Schedulable')),
  );
}

/** The controller manager names the provisioner once no existing volume fits. */
function awaitsVolume({ metadata, spec }: any): boolean {
  const provisioner = metadata.annotations?.['volume.kubernetes.io/storage-provisioner'];
  return provisioner === longhornDriver && !spec.volumeName && !metadata.deletionTimestamp;
}

function awaitsDeletion({ spec, status }: any): boolean {
  return (
    spec.csi?.driver === longhornDriver &&
    spec.persistentVolumeReclaimPolicy === 'Delete' &&
    status.phase === 'Released'
  );
}

async function provision(launch: Launch, { metadata, spec }: any, storageClass: any) {
  const name = `pvc-${metadata.uid}`;
  const { storage } = spec.resources.requests;
  const { parameters = {}, reclaimPolicy } = storageClass;
  await launch.api.create('Volume', {
    metadata: {
      name,
      namespace: namespaceOf(launch),
      finalizers: ['longhorn.io'],
      labels: { longhornvolume: name },
    },
    spec: {
      size: String(parseQuantity(storage)),
      frontend: 'blockdev',
      accessMode: spec.accessModes.includes('ReadWriteMany') ? 'rwx' : 'rwo',
      numberOfReplicas: Number(parameters.numberOfReplicas ?? 3),
    },
  });
  await mkdir(join(launch.paths.volumes, name), { recursive: true });
  await launch.api.create('PersistentVolume', {
    metadata: { name, annotations: { 'pv.kubernetes.io/provisioned-by': longhornDriver } },
    spec: {
      capacity: { storage },
      accessModes: spec.accessModes,
      volumeMode: spec.volumeMode,
      storageClassName: spec.storageClassName,
      persistentVolumeReclaimPolicy: reclaimPolicy,
      claimRef: {
        apiVersion: 'v1',
        kind: 'PersistentVolumeClaim',
        name: metadata.name,
        namespace: metadata.namespace,
        uid: metadata.uid,
      },
      csi: { driver: longhornDriver, volumeHandle: name, fsType: 'ext4', volumeAttributes: parameters },
    },
  });
}
