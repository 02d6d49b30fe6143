import { PcloudError } from '../model/errors.ts';
import type { Confirmation } from '../workflows/job.ts';
import type { ChangeOptions } from './options.ts';
import { printNote } from './output.ts';

const onStderr = { output: process.stderr };

export function canAsk(): boolean {
  return Boolean(process.stdin.isTTY && process.stderr.isTTY);
}

export async function ask(message: string, { secret }: { secret: boolean }): Promise<string> {
  const { input, password } = await import('@inquirer/prompts');
  return answered(secret ? password({ message }, onStderr) : input({ message }, onStderr));
}

export async function confirm(
  { question, preview, name }: Confirmation,
  flags: Partial<ChangeOptions>,
): Promise<void> {
  if (name === undefined ? flags.yes : flags.confirm === name) return;
  if (name !== undefined && flags.confirm !== undefined) {
    throw declined(`--confirm says "${flags.confirm}", but this would delete the data of "${name}"`);
  }
  if (preview) printNote(preview);
  if (!canAsk()) {
    throw new PcloudError(
      'refused',
      `${question} There is no terminal to ask on.`,
      `Nothing was changed. To go ahead, add ${name === undefined ? '--yes' : `--confirm ${name}`}.`,
    );
  }
  if (name === undefined) {
    const prompts = await import('@inquirer/prompts');
    if (!(await answered(prompts.confirm({ message: question, default: false }, onStderr))))
      throw declined('declined');
  } else if ((await ask(`${question} Type "${name}" to go ahead:`, { secret: false })).trim() !== name) {
    throw declined(`that was not "${name}"`);
  }
}

export function interrupted(): PcloudError {
  return new PcloudError('cancelled', 'interrupted', 'Run the same command again to carry on.');
}

/** A prompt fails only when the user leaves it with Ctrl-C. */
function answered<T>(prompt: Promise<T>): Promise<T> {
  return prompt.catch(() => Promise.reject(interrupted()));
}

function declined(cause: string): PcloudError {
  return new PcloudError('refused', cause, 'Nothing was changed.');
}
