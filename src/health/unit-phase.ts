import type { Kustomization } from '../flux/objects.ts';
import { describeRef, kinds } from '../kube/kinds.ts';
import type { ObjectName, Phase } from '../model/objects.ts';
import { deletionBlocker } from './await-gone.ts';
import { ABSENT } from './judge-object.ts';
import { type IsCurrent, judgeApplied, judgeInventory } from './judge-unit.ts';
import type { Observer } from './observer.ts';

/** How a unit is doing now. Without `isCurrent`, whatever commit it has applied will do. */
export async function unitPhase(
  observer: Observer,
  name: ObjectName,
  isCurrent: IsCurrent = () => Promise.resolve(true),
): Promise<{ phase: Phase; reason?: string }> {
  const ref = { ...name, ...kinds.Kustomization };
  const unit = await observer.get<Kustomization>(ref);
  if (!unit) return { phase: 'Initializing', reason: `${describeRef(ref)}: ${ABSENT}` };
  if (unit.metadata.deletionTimestamp) {
    return { phase: 'Draining', reason: `${describeRef(ref)}: ${await deletionBlocker(unit, observer)}` };
  }
  const applied = await judgeApplied(unit, isCurrent, observer);
  const verdict = applied.state === 'ready' ? await judgeInventory(unit, observer) : applied;
  if (verdict.state === 'ready') return { phase: 'Ready' };
  return {
    phase: verdict.state === 'failed' || verdict.degraded ? 'Unavailable' : 'Initializing',
    reason: `${describeRef(verdict.subject)}: ${verdict.reason}`,
  };
}
