import { isUtf8 } from 'node:buffer';
import { PcloudError } from '../model/errors.ts';
import { readNamedFile } from '../store/user-files.ts';
import type { Job } from '../workflows/job.ts';

interface SecretRequest {
  question: string;
  /** `-` is standard input. The user is asked if there is none. */
  file?: string;
  /** How to give it without a terminal. */
  hint: string;
}

// A Secret holds 1 MiB in all, and an app's values are in two of them.
const maxSecretBytes = 256 * 1024;

/** The line break that `echo` or an editor leaves at the end is not part of a secret of one line. */
export async function readSecret({ ask }: Job, { question, file, hint }: SecretRequest): Promise<string> {
  if (file === undefined) {
    if (!ask) throw new PcloudError('invalid-input', 'there is no terminal to ask for the secret on', hint);
    const answer = await ask(question, { secret: true });
    if (answer !== '') return answer;
    throw new PcloudError(
      'invalid-input',
      'the secret is empty',
      'Run the command again, and type or paste it.',
    );
  }
  const bytes = await readNamedFile(file);
  const problem = bytes.length > maxSecretBytes ? 'is over 256 KiB' : !isUtf8(bytes) && 'is not UTF-8 text';
  const text = bytes.toString().replace(/^([^\r\n]*)\r?\n$/, '$1');
  if (!problem && text !== '') return text;
  const place = file === '-' ? 'standard input' : file;
  throw new PcloudError(
    'invalid-input',
    `the secret in ${place} ${problem || 'is empty'}`,
    'Check what it holds.',
  );
}
