import pMap from 'p-map';
import type { Observer } from '../../health/observer.ts';
import type { Reader } from '../../health/reader.ts';
import { judgeAllLeaving } from '../../health/teardown.ts';
import { failed, type Verdict } from '../../health/verdict.ts';
import { waitUntilReady } from '../../health/wait.ts';
import { kindKey, kinds } from '../../kube/kinds.ts';
import type { Kube } from '../../kube/kube.ts';
import { conditionOf, refOf, type LiveObject } from '../../kube/objects.ts';
import { hasCode } from '../../model/errors.ts';
import type { ObjectRef } from '../../model/objects.ts';
import { isA, type Found } from '../../plan/destroy/ownership.ts';
import type { StepContext } from '../../steps/step.ts';

const concurrency = 16;
const fluxFinalizer = 'finalizers.fluxcd.io';
const namespacePatienceMs = 60_000;

/** They would refuse requests, or hold every namespace up, once their pods are gone. */
const goFirst = /^(admissionregistration|apiregistration)\.k8s\.io\//;

/** Deletes objects, and waits for them and for the pods that they own among `all`. */
export async function sweep(
  observer: Observer,
  doomed: Found[],
  all: Found[],
  context: StepContext,
): Promise<void> {
  const kube = observer.kube.withSignal(context.signal);
  const isFirst = ({ apiVersion }: Found): boolean => goFirst.test(apiVersion);
  for (const group of [doomed.filter(isFirst), doomed.filter((object) => !isFirst(object))]) {
    if (group.length === 0) continue;
    await context.effect(`delete ${group[0]!.kind} and the like`, () =>
      pMap(group, (object) => kube.delete(refOf(object)), { concurrency }),
    );
  }
  const isSlow = (object: Found): boolean =>
    Boolean(object.metadata.finalizers?.length) ||
    isA(object, 'Namespace', 'Pod') ||
    object.kind === kinds.CustomResourceDefinition.kind;
  await awaitAllGone(observer, [...doomed.filter(isSlow), ...podsOf(doomed, all)], context);
}

/** A suspended Flux object takes nothing with it, so no uninstall runs, and no hook of a chart. */
export async function unlinkFlux(
  kube: Kube,
  own: Found[],
  stray: Found[],
  { effect }: StepContext,
): Promise<void> {
  const each = (objects: Found[], act: (ref: ObjectRef) => Promise<unknown>): Promise<unknown> =>
    pMap(objects, (object) => act(refOf(object)).catch(unlessGone), { concurrency });
  if (own.length + stray.length === 0) return;
  await effect('suspend Flux objects', () =>
    each(own, (ref) => kube.patch(ref, { spec: { suspend: true } })),
  );
  await effect('delete Flux objects', () => each(own, (ref) => kube.delete(ref)));
  // Flux lifts it itself, unless it is what broke.
  await effect("lift Flux's finalizer", () =>
    each([...own, ...stray], async (ref) => {
      const finalizers = (await kube.get(ref))?.metadata.finalizers;
      if (finalizers?.includes(fluxFinalizer))
        await kube.patch(ref, {
          metadata: { finalizers: finalizers.filter((name) => name !== fluxFinalizer) },
        });
    }),
  );
}

/** Fails, naming it, on one that a stranger's finalizer holds. */
export function awaitAllGone(observer: Observer, objects: Found[], context: StepContext): Promise<void> {
  const uids = new Set(objects.map(({ metadata }) => metadata.uid));
  const oneOfEachKind = [...new Map(objects.map((object) => [kindKey(object), object])).values()];
  const judge = async (reader: Reader): Promise<Verdict> => {
    const lists = await Promise.all(oneOfEachKind.map((kind) => reader.list(kind)));
    const left = lists.flat().filter(({ metadata }) => uids.has(metadata.uid));
    const verdict = await judgeAllLeaving(left, reader);
    const held = left.find(isHeldNamespace);
    if (!held || verdict.state === 'failed') return verdict;
    const reason = conditionOf(held, 'NamespaceFinalizersRemaining')!.message!;
    return failed(refOf(held), reason, { patienceMs: namespacePatienceMs });
  };
  return waitUntilReady(observer, judge, context);
}

function isHeldNamespace(object: LiveObject): boolean {
  return conditionOf(object, 'NamespaceFinalizersRemaining')?.status === 'True';
}

function podsOf(doomed: Found[], all: Found[]): Found[] {
  const uids = new Set(doomed.map(({ metadata }) => metadata.uid));
  const isOwned = ({ metadata }: Found): boolean =>
    metadata.ownerReferences?.some(({ uid }) => uids.has(uid)) ?? false;
  // A ReplicaSet or a Job may stand between.
  for (const { metadata } of all.filter(isOwned)) uids.add(metadata.uid);
  return all.filter((object) => isA(object, 'Pod') && isOwned(object));
}

export function unlessGone(error: unknown): void {
  if (!hasCode(error, 'not-found')) throw error;
}
