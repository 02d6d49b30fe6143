import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';

/** Ends early, without an error, when `signal` aborts. */
export async function pause(seconds: number, signal?: AbortSignal) {
  await setTimeout(seconds * 1000, undefined, { signal }).catch(() => {});
}

export async function aborted(signal: AbortSignal) {
  if (!signal.aborted) await once(signal, 'abort');
}

/** Repeats `attempt` until it gives something true, or `signal` aborts. A failure counts as "not yet". */
export async function retry(seconds: number, attempt: () => Promise<unknown>, signal?: AbortSignal) {
  while (!signal?.aborted && !(await attempt().catch(() => false))) await pause(seconds, signal);
}

/** Makes a trigger for `action`: runs never overlap, and triggers during a run cause one more. */
export function coalesce(action: () => Promise<void>): () => Promise<void> {
  let last = Promise.resolve();
  let isQueued = false;
  return () => {
    if (isQueued) return last;
    isQueued = true;
    return (last = last.then(() => {
      isQueued = false;
      return action();
    }));
  };
}
