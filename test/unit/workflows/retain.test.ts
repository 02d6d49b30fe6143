import { expect, it } from 'vitest';
import { planRetention } from '../../../src/workflows/volumes/retain.ts';

const labels = { 'kustomize.toolkit.fluxcd.io/name': 'unit' };
const claim = (volumeName, metadata) => ({ metadata, spec: { volumeName } });
const volume = (name, policy = 'Delete') => ({
  metadata: { name },
  spec: { persistentVolumeReclaimPolicy: policy },
});

it('retains the volumes that a commit could delete, and no others', async () => {
  const objects = {
    Namespace: [{ metadata: { name: 'home', labels } }, { metadata: { name: 'foreign' } }],
    PersistentVolumeClaim: [
      claim('exposed', { namespace: 'home' }),
      claim('safe', { namespace: 'home' }),
      claim('leaving', { namespace: 'home', deletionTimestamp: 'now' }),
      claim('theirs', { namespace: 'foreign' }),
    ],
    PersistentVolume: [volume('exposed'), volume('safe', 'Retain'), volume('leaving'), volume('theirs')],
  };
  expect(await planRetention({ kube: { list: async ({ kind }) => objects[kind] } } as any)).toMatchObject([
    { writes: [{ patch: { name: 'exposed' }, with: { spec: { persistentVolumeReclaimPolicy: 'Retain' } } }] },
  ]);
});
