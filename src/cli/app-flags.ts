import type { Command } from 'commander';
import { PcloudError } from '../model/errors.ts';
import type { ValueInput } from '../plan/apps/value-input.ts';
import { readNamedFile } from '../store/user-files.ts';
import type { Job } from '../workflows/job.ts';
import { repeated } from './options.ts';
import { readSecret } from './secret-input.ts';

export interface EnvFlag {
  env: string;
}

export interface ValueFlags {
  values?: string[];
  set?: string[];
  setSecret?: string[];
  unset?: string[];
}

export function withEnv(command: Command): Command {
  return command.requiredOption('-e, --env <name>', 'the environment');
}

export function withValues(command: Command): Command {
  return command
    .option('-f, --values <file>', 'values from a YAML file; may be repeated, and the last wins', repeated)
    .option('--set <key=value>', 'a value; may be repeated, and wins over files', repeated)
    .option(
      '--set-secret <key[=@file]>',
      'a secret value: asked for, or from a file, or with @- from stdin',
      repeated,
    );
}

export function withUnset(command: Command): Command {
  return command.option('--unset <key>', 'take a value back to its default; may be repeated', repeated);
}

export async function valueInputOf(job: Job, flags: ValueFlags): Promise<ValueInput> {
  const { values = [], set: assignments, unset, setSecret = [] } = flags;
  const wanted = setSecret.map(secretFlag);
  if ([...values, ...wanted.map(({ file }) => file)].filter((file) => file === '-').length > 1)
    throw new PcloudError('invalid-input', 'standard input is named twice', 'Put all but one in files.');
  const files = await Promise.all(values.map(async (name) => ({ name, bytes: await readNamedFile(name) })));
  const secrets: ValueInput['secrets'] = [];
  for (const { key, file } of wanted) {
    const hint = 'Write --set-secret KEY=@FILE, or KEY=@- for standard input.';
    secrets.push({ key, value: await readSecret(job, { question: `${key}:`, file, hint }) });
  }
  return { unset, files, assignments, secrets };
}

function secretFlag(text: string): { key: string; file?: string } {
  const [, key, file] = /^([^=]+)(?:=@(.+))?$/s.exec(text) ?? [];
  if (key !== undefined) return { key, file };
  throw new PcloudError(
    'invalid-input',
    "--set-secret takes no value itself, which would stay in your shell's history",
    'Write --set-secret KEY to be asked for it, KEY=@FILE to read a file, or KEY=@- for standard input.',
  );
}
