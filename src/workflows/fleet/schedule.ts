import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode, PcloudError } from '../../model/errors.ts';
import { inNaturalOrder } from '../../model/fleet.ts';

export interface Pace {
  /** How many are set up at once. The next batch starts when the last of these has ended. */
  batchSize: number;
  retries: number;
}

export interface Task {
  name: string;
  /** For all of its attempts, counted from the first. */
  timeoutMs: number;
  attempt(signal: AbortSignal): Promise<void>;
  /** `retryAt` is left out after the last attempt. */
  onFailure(failure: { error: unknown; failures: number; retryAt?: Date }): Promise<void>;
}

const firstPauseMs = 2_000;
const longestPauseMs = 120_000;

/** Runs the tasks in natural order, and returns the last error of each that never succeeded. */
export async function runInBatches(
  tasks: Task[],
  { batchSize, retries }: Pace,
  signal: AbortSignal,
): Promise<Map<string, unknown>> {
  const ordered = inNaturalOrder(tasks);
  const errors = new Map<string, unknown>();
  for (let start = 0; start < ordered.length; start += batchSize) {
    const batch = ordered.slice(start, start + batchSize);
    const results = await Promise.allSettled(batch.map((task) => persevere(task, retries, signal)));
    signal.throwIfAborted();
    results.forEach((result, index) => {
      if (result.status === 'rejected') errors.set(batch[index]!.name, result.reason);
    });
  }
  return errors;
}

async function persevere(task: Task, retries: number, outer: AbortSignal): Promise<void> {
  const expiry = new AbortController();
  const endsAt = Date.now() + task.timeoutMs;
  const deadline = setTimeout(() => expiry.abort(timedOut(task)), task.timeoutMs);
  const signal = AbortSignal.any([outer, expiry.signal]);
  try {
    for (let failures = 1; ; failures++) {
      try {
        return await task.attempt(signal);
      } catch (thrown) {
        outer.throwIfAborted();
        // A library may wrap the reason for an abort in an error of its own.
        const error: unknown = signal.aborted && !(thrown instanceof PcloudError) ? signal.reason : thrown;
        const retryAt = Date.now() + Math.min(firstPauseMs * 2 ** (failures - 1), longestPauseMs);
        const isLast = failures > retries || retryAt >= endsAt || needsTheUser(error);
        await task.onFailure({ error, failures, retryAt: isLast ? undefined : new Date(retryAt) });
        if (isLast) throw error;
        await sleep(Math.max(0, retryAt - Date.now()), undefined, { signal: outer });
      }
    }
  } finally {
    clearTimeout(deadline);
  }
}

function needsTheUser(error: unknown): boolean {
  return hasCode(
    error,
    'invalid-input',
    'already-exists',
    'refused',
    'missing-program',
    'missing-keys',
    'host-key-changed',
    'cancelled',
  );
}

function timedOut({ timeoutMs }: Task): PcloudError {
  return new PcloudError(
    'timeout',
    `gave up after ${timeoutMs / 1000}s`,
    'Fix what it was waiting for, or give a longer --timeout, and run the same command again.',
  );
}
