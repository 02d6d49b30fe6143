import { hasCode } from '../../model/errors.ts';
import type { Job } from '../job.ts';

export type Asker = Required<Pick<Job, 'ask' | 'note'>>;

/** `accept` throws to have the question asked again. */
export async function askUntilValid<T>(
  { ask, note }: Asker,
  question: string,
  accept: (answer: string) => T | Promise<T>,
): Promise<T> {
  for (;;) {
    const answer = (await ask(question, { secret: false })).trim();
    try {
      return await accept(answer);
    } catch (error) {
      if (!hasCode(error, 'invalid-input', 'refused')) throw error;
      note(`✗ ${error.message}\n${error.hint}`.replaceAll('\n', '\n  '));
    }
  }
}
