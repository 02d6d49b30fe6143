import { kinds } from '../../kube/kinds.ts';
import type { KubeObject } from '../../model/objects.ts';
import type { Plan } from '../../plan/plan.ts';
import { retainVolume, type ClaimObject, type VolumeObject } from '../../plan/volumes/volume.ts';
import { isFromFlux } from '../apps/live-objects.ts';
import type { Session } from '../session.ts';

/**
 * A release or a namespace of the user's own takes its claims along when it leaves git. This keeps their volumes,
 * in one environment or wherever Flux reaches, on a storage class that would delete them.
 */
export async function planRetention({ kube, colleague }: Session, namespace?: string): Promise<Plan> {
  if (colleague) return [];
  const [volumes, claims, namespaces] = await Promise.all([
    kube.list<VolumeObject>(kinds.PersistentVolume),
    kube.list<ClaimObject>(kinds.PersistentVolumeClaim, { namespace }),
    kube.list<KubeObject>(kinds.Namespace),
  ]);
  const managed = namespaces.filter(isFromFlux).map(({ metadata }) => metadata.name);
  const exposed = claims
    .filter(({ metadata }) => !metadata.deletionTimestamp)
    .filter((claim) => isFromFlux(claim) || managed.includes(claim.metadata.namespace!))
    .map(({ spec }) => spec.volumeName);
  const writes = volumes
    .filter(
      ({ metadata, spec }) =>
        spec.persistentVolumeReclaimPolicy === 'Delete' && exposed.includes(metadata.name),
    )
    .map(({ metadata }) => retainVolume(metadata.name));
  return writes.length > 0 ? [{ type: 'cluster', title: 'Protect the volumes', writes }] : [];
}
