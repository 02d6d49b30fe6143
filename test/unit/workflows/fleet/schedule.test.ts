import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { PcloudError } from '../../../../src/model/errors.ts';
import { runInBatches, type Task } from '../../../../src/workflows/fleet/schedule.ts';

// Vitest's clock does not reach this module by itself.
vi.mock('node:timers/promises', () => ({ setTimeout: (ms, _, { signal }) => pause(ms, signal) }));

function pause(ms: number, signal: AbortSignal) {
  return new Promise<void>((resolve, reject) => {
    setTimeout(resolve, ms);
    signal.addEventListener('abort', () => reject(new Error('aborted')));
  });
}

let log: string[];
beforeEach(() => {
  log = [];
  vi.useFakeTimers({ now: 0 });
});
afterEach(() => vi.useRealTimers());

const down = new PcloudError('unreachable', 'down', '');
const seconds = (ms = Date.now()) => ms / 1000;

function task(name: string, { takes = 10, fails = 0, error = down, timeout = 600 } = {}): Task {
  let attempts = 0;
  return {
    name,
    timeoutMs: timeout * 1000,
    async attempt(signal) {
      log.push(`${seconds()} ${name}`);
      await pause(takes * 1000, signal);
      if (attempts++ < fails) throw error;
    },
    async onFailure({ failures, retryAt }) {
      log.push(`${seconds()} ${name} failed ${failures}${retryAt ? `, again at ${seconds(+retryAt)}` : ''}`);
    },
  };
}

async function run(tasks: Task[], batchSize: number, retries = 0, signal = new AbortController().signal) {
  const [errors] = await Promise.all([
    runInBatches(tasks, { batchSize, retries }, signal),
    vi.runAllTimersAsync(),
  ]);
  return Object.fromEntries(errors);
}

const edges = () => [task('edge-10'), task('edge-2', { takes: 30 }), task('edge-1'), task('depot')];

test.each([
  [1, ['0 depot', '10 edge-1', '20 edge-2', '50 edge-10']],
  [3, ['0 depot', '0 edge-1', '0 edge-2', '30 edge-10']],
  [4, ['0 depot', '0 edge-1', '0 edge-2', '0 edge-10']],
])('starts members in natural order, %i at a time', async (batchSize, starts) => {
  expect(await run(edges(), batchSize)).toEqual({});
  expect(log).toEqual(starts);
});

test('retries after pauses that double, and a success ends that', async () => {
  expect(await run([task('a', { fails: 3 })], 1, 5)).toEqual({});
  expect(log.filter((line) => line.includes('failed'))).toEqual([
    '10 a failed 1, again at 12',
    '22 a failed 2, again at 26',
    '36 a failed 3, again at 44',
  ]);
  expect(log.at(-1)).toBe('44 a');
});

test('one that keeps failing stops neither its batch nor the next', async () => {
  expect(await run([task('a', { fails: 9 }), task('b'), task('c')], 2, 1)).toEqual({ a: down });
  expect(log).toEqual(['0 a', '0 b', '10 a failed 1, again at 12', '12 a', '22 a failed 2', '22 c']);
});

test('each has its own time-out, which starts with its turn and covers its retries', async () => {
  const tasks = [
    task('a', { takes: 99, timeout: 20 }),
    task('b', { timeout: 15 }),
    task('c', { fails: 9, timeout: 25 }),
  ];
  const errors = await run(tasks, 1, 9);
  expect(errors).toEqual({ a: expect.objectContaining({ code: 'timeout' }), c: down });
  expect(log).toEqual([
    '0 a',
    '20 a failed 1',
    '20 b',
    '30 c',
    '40 c failed 1, again at 42',
    '42 c',
    '52 c failed 2',
  ]);
});

test('does not retry what only the user can put right', async () => {
  const error = new PcloudError('already-exists', 'has MetalLB', '');
  expect(await run([task('a', { fails: 1, error })], 1, 3)).toEqual({ a: error });
  expect(log).toEqual(['0 a', '10 a failed 1']);
});

test('Ctrl-C records no failure and starts no further member', async () => {
  const stop = new AbortController();
  setTimeout(() => stop.abort(new Error('interrupted')), 5_000);
  await expect(run([task('a'), task('b')], 1, 3, stop.signal)).rejects.toThrow('interrupted');
  expect(log).toEqual(['0 a']);
});
