import { ifAllowed } from '../../health/reader.ts';
import { kinds } from '../../kube/kinds.ts';
import type { Kube } from '../../kube/kube.ts';
import { PcloudError } from '../../model/errors.ts';
import { isKeptClaim, type KeptData } from '../../plan/apps/kept-data.ts';
import { amountOf } from '../../plan/catalog/resources.ts';
import type { VolumeObject } from '../../plan/volumes/volume.ts';

/**
 * After a restore, the volume of an app that is not running waits for its claim. Kubernetes would pass it by for
 * a claim that asks for more, and start the app on an empty one.
 */
export async function checkGrowthKeepsData(
  kube: Kube,
  environment: string,
  before: KeptData | undefined,
  after: KeptData | undefined,
): Promise<void> {
  for (const former of before?.claims ?? []) {
    const size = after?.claims.find(({ name }) => name === former.name)?.size ?? former.size;
    if (amountOf(size) <= amountOf(former.size)) continue;
    const isFormer = (name: string): boolean => isKeptClaim({ ...before!, claims: [former] }, name);
    const claims = await kube.list(kinds.PersistentVolumeClaim, { namespace: environment });
    if (claims.some(({ metadata }) => isFormer(metadata.name))) continue;
    // A colleague cannot see the volumes, so one may be waiting.
    const volumes = await ifAllowed(kube.list<VolumeObject>(kinds.PersistentVolume));
    const isWaiting = ({ spec: { claimRef } }: VolumeObject): boolean =>
      claimRef?.namespace === environment && !claimRef.uid && isFormer(claimRef.name);
    if (volumes && !volumes.some(isWaiting)) continue;
    throw new PcloudError(
      'refused',
      `the volume ${former.name} is waiting for its app, and at ${size} the app would get an empty one instead`,
      `Start the app with that volume at ${former.size}, then give it more.`,
      { field: 'volumes' },
    );
  }
}
