import { directReader } from '../../health/reader.ts';
import { refOf } from '../../kube/objects.ts';
import type { Plan } from '../../plan/plan.ts';
import { planEmptyStart } from '../../plan/restore/volumes.ts';
import { claimRef, type ClaimObject, type VolumeObject } from '../../plan/volumes/volume.ts';
import type { Session } from '../session.ts';
import { podsMounting } from './owners.ts';

export async function planStartEmpty({ kube }: Session, placeholder: VolumeObject): Promise<Plan> {
  const { namespace, name } = placeholder.spec.claimRef!;
  const [present, pods] = await Promise.all([
    kube.get<ClaimObject>(claimRef({ namespace, name })),
    podsMounting(directReader(kube), namespace, name),
  ]);
  return planEmptyStart(placeholder, present, pods.map(refOf));
}
