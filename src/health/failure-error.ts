import { text } from 'node:stream/consumers';
import { stripVTControlCharacters } from 'node:util';
import { describeRef, groupOf } from '../kube/kinds.ts';
import type { Kube } from '../kube/kube.ts';
import { PcloudError } from '../model/errors.ts';
import type { Failed } from './verdict.ts';

const LOG_LINES = 15;
const LOG_MS = 3_000;

export async function failureError(kube: Kube, failure: Failed): Promise<PcloudError> {
  const { subject, reason, code = 'unhealthy' } = failure;
  const resource = [subject.kind.toLowerCase(), groupOf(subject)].filter(Boolean).join('.');
  const describe = `kubectl describe ${resource} ${subject.name}${subject.namespace ? ` -n ${subject.namespace}` : ''}`;
  return new PcloudError(
    code,
    [`${describeRef(subject)}: ${reason}`, ...(await lastLogLines(kube, failure))].join('\n'),
    code === 'broken-repo'
      ? 'Correct the files in git, or revert the commit that broke them.'
      : `Correct the cause, then run the same command again. For more: ${describe}`,
  );
}

/** The failure stands without its log, so a log that is slow, gone or forbidden is left out. */
async function lastLogLines(kube: Kube, { subject, log }: Failed): Promise<string[]> {
  if (!log) return [];
  const output = await kube
    .withSignal(AbortSignal.timeout(LOG_MS))
    .logs(subject, { ...log, tail: LOG_LINES })
    .then(text)
    .catch(() => '');
  const lines = stripVTControlCharacters(output).split(/\r?\n/).filter(Boolean);
  return lines.map((line) => `  | ${line}`);
}
