import { type HelmRelease, inventoryOf, type Kustomization } from '../flux/objects.ts';
import { isKind, kinds } from '../kube/kinds.ts';
import { conditionOf } from '../kube/objects.ts';
import type { ObjectName, ObjectRef, Phase } from '../model/objects.ts';
import { deletionBlocker } from './await-gone.ts';
import { fluxProgress } from './judge-flux.ts';
import { ABSENT } from './judge-object.ts';
import { judgeApplied, judgeInventory } from './judge-unit.ts';
import type { Reader } from './reader.ts';
import { failed, type Trouble, type Verdict, waiting } from './verdict.ts';

export interface UnitPhase {
  phase: Phase;
  trouble?: Trouble;
}

export const DELETED = 'its release made it, and it has been deleted since';

/** A Job or a Pod may end and be cleared away. */
const LASTING = [kinds.Deployment, kinds.StatefulSet, kinds.DaemonSet, kinds.Service, kinds.Ingress];

/** How a unit is doing now, at whatever commit it has last tried. */
export async function unitPhase(reader: Reader, name: ObjectName): Promise<UnitPhase> {
  const ref = { ...name, ...kinds.Kustomization };
  const unit = await reader.get<Kustomization>(ref);
  if (!unit) return { phase: 'Initializing', trouble: waiting(ref, ABSENT) };
  if (unit.metadata.deletionTimestamp) {
    return { phase: 'Draining', trouble: waiting(ref, await deletionBlocker(unit, reader)) };
  }
  const verdict = await judgeUnit(unit, reader);
  if (verdict.state === 'ready') return { phase: 'Ready' };
  return {
    phase: verdict.state === 'failed' || verdict.degraded ? 'Unavailable' : 'Initializing',
    trouble: verdict,
  };
}

async function judgeUnit(unit: Kustomization, reader: Reader): Promise<Verdict> {
  const applied = await judgeApplied(unit, () => Promise.resolve(true), reader);
  if (applied.state !== 'ready') return applied;
  // While Flux retries a broken commit, it reports no failure.
  const { lastAppliedRevision, lastAttemptedRevision = lastAppliedRevision } = unit.status ?? {};
  if (conditionOf(unit, 'Ready')?.status !== 'True' && lastAttemptedRevision !== lastAppliedRevision) {
    return fluxProgress(unit);
  }
  const members = await judgeInventory(unit, reader);
  if (members.state !== 'ready') return members;
  for (const ref of inventoryOf(unit).filter((member) => isKind(member, kinds.HelmRelease))) {
    const release = await reader.get<HelmRelease>(ref);
    const deleted = release && (await deletedMember(release, reader));
    if (deleted) return failed(deleted, DELETED);
  }
  return members;
}

/** Helm never looks at what it has installed again, so its release stays Ready without it. */
export async function deletedMember(release: HelmRelease, reader: Reader): Promise<ObjectRef | undefined> {
  for (const ref of inventoryOf(release).filter((member) => isKind(member, ...LASTING))) {
    if (!(await reader.get(ref))) return ref;
  }
  return undefined;
}
