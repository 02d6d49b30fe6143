import type { LiveObject } from '../kube/objects.ts';
import type { ObjectRef } from '../model/objects.ts';
import { ABSENT } from './judge-object.ts';
import type { Observer } from './observer.ts';
import type { Reader } from './reader.ts';
import { failed, ready, type Verdict, waiting, worst } from './verdict.ts';
import { type WaitOptions, waitUntilReady } from './wait.ts';

type Snapshot = LiveObject<object, { readyToUse?: boolean; error?: string }>;

/** Longhorn tries again by itself, for instance while it attaches the volume. */
const PATIENCE_MS = 60_000;

export function awaitSnapshots(observer: Observer, refs: ObjectRef[], options: WaitOptions): Promise<void> {
  const judge = async (reader: Reader): Promise<Verdict> =>
    worst(await Promise.all(refs.map(async (ref) => judgeSnapshot(ref, await reader.get<Snapshot>(ref)))));
  return waitUntilReady(observer, judge, options);
}

function judgeSnapshot(ref: ObjectRef, snapshot?: Snapshot): Verdict {
  if (!snapshot) return waiting(ref, ABSENT);
  const { readyToUse, error } = snapshot.status ?? {};
  if (readyToUse) return ready;
  return error
    ? failed(ref, error, { patienceMs: PATIENCE_MS })
    : waiting(ref, 'Longhorn has not taken it yet');
}
