import { dirname } from 'node:path/posix';
import type { Readable } from 'node:stream';
import { PcloudError } from '../model/errors.ts';
import type { Machine } from '../ssh/machine.ts';
import { quoteWords } from '../ssh/quote.ts';

const linesShown = 15;

/** What comes before this line is the login shell's, such as a greeting from .bashrc. */
const outputStart = 'pcloud-output\n';

// The sudo of the Red Hat family leaves /usr/local/bin out of the path.
const preamble = `set -eu
export LC_ALL=C PATH="$PATH:/usr/local/bin:/opt/bin:/usr/sbin:/sbin"
echo ${outputStart}`;

export interface ScriptOptions {
  signal: AbortSignal;
  input?: string | Readable;
  hint?: string;
}

/** Runs POSIX sh as root and returns its output. `task` completes "cannot ...". */
export async function runAsRoot(
  machine: Machine,
  task: string,
  script: string,
  { signal, input, hint = 'Put that right on the machine, then run the same command again.' }: ScriptOptions,
): Promise<string> {
  const { status, stdout, stderr } = await machine.run(preamble + script, { root: true, input, signal });
  if (status === 0) return stdout.slice(stdout.indexOf(outputStart) + outputStart.length);
  const lines = stderr
    .trim()
    .replace(/K10[0-9a-f]{64}::\S+/g, '(token)')
    .split('\n')
    .slice(-linesShown);
  const cause = lines.join('\n') || `the script ended with status ${status}`;
  throw new PcloudError('program-failed', `cannot ${task} on ${machine.name}: ${cause}`, hint);
}

/** Lines that replace a file in one move. `printf` is built into the shell, so no command line shows the text. */
export function writeFile(path: string, text: string, mode: '600' | '644'): string {
  return `mkdir -p ${dirname(path)}
(umask 077; printf %s ${quoteWords([text])} >${path}.$$)
chmod ${mode} ${path}.$$
mv -f ${path}.$$ ${path}
`;
}
