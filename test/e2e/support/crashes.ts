import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Lab } from '../../lab/harness.ts';
import { preload } from './preload.ts';

/** Picks the points of a run that kills at only a sample. */
export const seed = Number(process.env.CRASH_SEED ?? 1);

/**
 * Runs pcloud, and kills it at the first point that is not in `spare` and falls in the seeded `share`.
 * With `at`, only a point that starts with it counts.
 * A point reads `after push to pcloud: ... #1`. The last of `points` is the one that it was killed at.
 */
export async function runCrashing(
  lab: Lab,
  args: string[],
  { spare = [] as string[], share = 1, at = '', env = {} },
) {
  const log = join(lab.paths.work, `crash-${crypto.randomUUID()}.log`);
  writeFileSync(log, '');
  const result = await lab.run(['pcloud', ...args], {
    env: { ...env, ...preload('crash-hook.js'), CRASH: JSON.stringify({ log, spare, share, seed, at }) },
  });
  return { ...result, points: readFileSync(log, 'utf8').split('\n').slice(0, -1) };
}
