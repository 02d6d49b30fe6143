import type { Command } from 'commander';
import { withChange, withExamples, type ChangeOptions } from '../options.ts';
import { printOutcome } from '../output.ts';
import { runJob } from '../run-job.ts';

export function clusterResumeCommand(cluster: Command): void {
  const command = cluster
    .command('resume <name>')
    .summary('undo `cluster suspend`, or call off a blocked removal')
    .description('start the environments that `cluster suspend` stopped, and call off a blocked removal');
  withChange(withExamples(command, 'pcloud cluster resume edge-1')).action(
    async (name: string, flags: ChangeOptions) => {
      const { resumeMember } = await import('../../workflows/fleet/suspend.ts');
      printOutcome(
        await runJob(flags, (job) => resumeMember(job, name)),
        () => `The member ${name} is ${flags.wait ? 'running' : 'resumed in git'}.`,
      );
    },
  );
}
