import type { Command } from 'commander';
import { withChange, withExamples, type ChangeOptions } from '../options.ts';
import { printOutcome } from '../output.ts';
import { runJob } from '../run-job.ts';

export function clusterSuspendCommand(cluster: Command): void {
  const command = cluster
    .command('suspend <name>')
    .description('stop every environment of a member; its platform and data stay');
  withChange(withExamples(command, 'pcloud cluster suspend edge-1')).action(
    async (name: string, flags: ChangeOptions) => {
      const { suspendMember } = await import('../../workflows/fleet/suspend.ts');
      printOutcome(
        await runJob(flags, (job) => suspendMember(job, name)),
        () =>
          `The member ${name} is suspended${flags.wait ? '' : ' in git'}. ` +
          `Start it again with \`pcloud cluster resume ${name}\`.`,
      );
    },
  );
}
