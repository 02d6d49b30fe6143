import type { Command } from 'commander';
import { withExamples, withTarget, type ChangeOptions } from '../options.ts';
import { printOutcome } from '../output.ts';
import { runJob } from '../run-job.ts';

export function clusterRelinkCommand(cluster: Command): void {
  const command = cluster
    .command('relink <name>')
    .summary("point a member's Flux at the git server's new address")
    .description("point a member's Flux at the git server, after its address has changed")
    .option(
      '--git-address <address>',
      "where the member reaches it (default: the first cluster's softServeIp)",
    )
    .option('--dry-run', 'print the change as a diff, with secrets masked, and make none');
  withExamples(
    command,
    'pcloud cluster relink edge-1',
    'pcloud cluster relink edge-1 --git-address 100.64.0.7',
  );
  withTarget(command).action(
    async (name: string, flags: Partial<ChangeOptions> & { gitAddress?: string }) => {
      const { relinkMember } = await import('../../workflows/fleet/relink.ts');
      printOutcome(
        await runJob(flags, (job) => relinkMember(job, name, flags.gitAddress)),
        (address) => `The member ${name} follows its repos at ${address}.`,
      );
    },
  );
}
