import { describeRef } from '../kube/kinds.ts';
import type { Kube } from '../kube/kube.ts';
import { PcloudError } from '../model/errors.ts';
import { evidenceOf } from './evidence.ts';
import { describeCommand } from './next-steps.ts';
import { directReader } from './reader.ts';
import type { Failed } from './verdict.ts';

export async function failureError(kube: Kube, failure: Failed): Promise<PcloudError> {
  const { subject, code = 'unhealthy' } = failure;
  const { message, log } = await evidenceOf(failure, directReader(kube), kube);
  return new PcloudError(
    code,
    [`${describeRef(subject)}: ${message}`, ...log.map((line) => `  | ${line}`)].join('\n'),
    code === 'broken-repo'
      ? 'Correct the files in git, or revert the commit that broke them.'
      : `Correct the cause, then run the same command again. For more: ${describeCommand(subject)}`,
  );
}
