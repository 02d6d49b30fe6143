import { PcloudError } from '../model/errors.ts';
import { readEnvironmentFile } from '../plan/apply/environment-file.ts';
import type { SecretReference } from '../plan/apply/file-schema.ts';
import { pathInFile, readNamedFile } from '../store/user-files.ts';
import type { Application } from '../workflows/apply/plan-apply.ts';
import type { Wish } from '../workflows/apply/wish.ts';
import type { Job } from '../workflows/job.ts';
import { readSecret } from './secret-input.ts';

export interface FileFlags {
  file: string;
  prune?: boolean;
}

export async function readWish(job: Job, { file, prune = false }: FileFlags): Promise<Wish> {
  const resolvePath = (path: string): string => pathInFile(file, path);
  // A named pipe can be read only once.
  const files = new Map<string, Promise<string>>();
  async function secretOf(reference: SecretReference): Promise<string> {
    if ('env' in reference) return variable(reference.env);
    const path = resolvePath(reference.file);
    if (!files.has(path)) files.set(path, readSecret(job, { question: '', hint: '', file: path }));
    return files.get(path)!;
  }
  const fileName = file === '-' ? 'standard input' : file;
  return {
    file: readEnvironmentFile(fileName, await readNamedFile(file)),
    prune,
    resolvePath,
    readSecret: secretOf,
  };
}

export function describeLeftOut({ leftOut: { apps, settings, shares } }: Application): string[] {
  const prunable = [...apps, ...settings.map((key) => `the setting ${key}`)];
  return [
    prunable.length > 0 && `Not in the file: ${prunable.join(', ')}. --prune would remove that.`,
    shares.length > 0 &&
      `Shares not in the file: ${shares.join(', ')}. Only \`pcloud share remove\` removes one.`,
  ].filter((line) => line !== false);
}

/** A name that looks like none may be the secret itself, and stays out of the error. */
function variable(name: string): string {
  const value = Object.hasOwn(process.env, name) ? process.env[name] : undefined;
  if (value) return value;
  const shown = /^[A-Z_][A-Z0-9_]*$/.test(name) ? ` ${name}` : '';
  throw new PcloudError(
    'invalid-input',
    `the environment variable${shown} is ${value === undefined ? 'not set' : 'empty'}`,
    'Set it, or write "stored" to keep the secret that the repo has.',
  );
}
