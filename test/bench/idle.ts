import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { cpuSecondsSince, cpuSecondsUsed } from './cpu.ts';
import type { Trial } from './trial.ts';

/** Long enough for every source to poll. */
const seconds = 320;

/** Watches a cluster that nobody touches: it must commit and upgrade nothing. */
export async function watchIdle(trial: Trial, job: string) {
  const { lab } = trial;
  const state = async () =>
    (await lab.get('gitrepositories,helmreleases', '-A')).items.map(({ metadata, status }) => [
      metadata.uid,
      status.artifact?.revision ?? status.history[0].version,
    ]);
  const [before, used] = [await state(), cpuSecondsUsed(lab)];
  await sleep(seconds * 1000);
  trial.record({ job, seconds, cpu: cpuSecondsSince(lab, used) });
  if (!isDeepStrictEqual(await state(), before))
    throw new Error('the idle cluster made a commit or an upgrade');
}
