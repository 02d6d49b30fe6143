import { plainText } from '../../formats/plain-text.ts';
import type { Problem } from '../../health/problem.ts';
import type { Reader } from '../../health/reader.ts';
import { describeRef, kinds } from '../../kube/kinds.ts';
import { backupTargetRef } from '../../model/longhorn.ts';
import { readFreshness } from '../backup/freshness.ts';
import type { StatusReport } from './report.ts';

/** Having no backup is shown, and is no fault. A target that was set and does not work is one. */
export async function readBackups(reader: Reader): Promise<Pick<StatusReport, 'backup' | 'problems'>> {
  const { repos, target, volumes } = await readFreshness(reader);
  const problems = volumes
    .filter(({ missing }) => missing)
    .map(({ namespace, claim: name }): Problem => ({
      fault: 'VolumeMissing',
      chain: [describeRef({ ...kinds.PersistentVolumeClaim, namespace, name })],
      message: 'the restore found no data for it, so whatever mounts it is stopped',
      nextStep: `Give it a backup with \`pcloud volume restore APP --env ${namespace}\`, or add --empty to start without its data.`,
    }));
  if (target?.problem) {
    problems.push({
      fault: 'BackupTargetUnavailable',
      chain: [describeRef(backupTargetRef)],
      message: plainText(target.problem),
      nextStep:
        'No volume is backed up until the nodes can reach the target. Check its address and its credentials.',
    });
  }
  return { backup: { repos, target }, problems };
}
