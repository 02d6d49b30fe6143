import { readFileSync } from 'node:fs';
import { BaseSequencer } from 'vitest/node';

/** A shared lab costs processor time from its first use to the end of the run, so its users go last. */
export class SharedLabsLast extends BaseSequencer {
  async sort(files) {
    const shares = ({ moduleId }) => Number(readFileSync(moduleId, 'utf8').includes('sharedLab('));
    return (await super.sort(files)).toSorted((a, b) => shares(a) - shares(b));
  }
}
