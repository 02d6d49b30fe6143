import { expect, it } from 'vitest';
import { collectClaims } from '../../../../src/workflows/backup/collect.ts';

it('lists bound claims, and those for which a restored volume waits, but not those that are gone', async () => {
  const volume = (name: string, claim: string, uid?: string) => ({
    metadata: { name },
    spec: { capacity: { storage: '2Gi' }, claimRef: { namespace: 'home', name: claim, uid } },
  });
  const objects: Record<string, object[]> = {
    PersistentVolume: [
      volume('a', 'used', '1'),
      volume('b', 'suspended'),
      volume('c', 'gone', '2'),
      volume('d', 'used'),
    ],
    PersistentVolumeClaim: [
      {
        metadata: { namespace: 'home', name: 'used' },
        spec: { volumeName: 'a', resources: { requests: { storage: '1Gi' } } },
      },
    ],
  };
  expect(await collectClaims({ list: async ({ kind }) => objects[kind] } as any)).toMatchObject([
    { name: 'used', volume: 'a', size: '1Gi' },
    { name: 'suspended', volume: 'b', size: '2Gi' },
  ]);
});
