import type { Command } from 'commander';
import type { RemovalWish } from '../../workflows/fleet/remove.ts';
import { withConfirmName, withExamples, withTarget, withYes, type ChangeOptions } from '../options.ts';
import { printOutcome } from '../output.ts';
import { runJob } from '../run-job.ts';

export function clusterRemoveCommand(cluster: Command): void {
  const command = cluster
    .command('remove <name>')
    .summary('take a member out of the fleet, and revoke its keys')
    .description(
      'Takes a member that has no environments left out of the fleet. Its git keys and the token that ' +
        'leads to it are revoked. Its machines, volumes and repos stay.',
    )
    .option('--dead', 'the cluster is gone for good: wait neither for its environments nor for its answer')
    .option('--delete-data', 'also delete its repos, which hold the only copy of its secrets')
    .option('--dry-run', 'print the steps, and take none');
  withExamples(
    command,
    'pcloud cluster remove edge-1',
    'pcloud cluster remove edge-1 --dead --delete-data --confirm edge-1',
  );
  withTarget(withConfirmName(withYes(command))).action(
    async (name: string, flags: Partial<ChangeOptions> & RemovalWish) => {
      const { removeMember } = await import('../../workflows/fleet/remove.ts');
      printOutcome(await runJob(flags, (job) => removeMember(job, name, flags)), (kept) =>
        [
          `The fleet has no member ${name}.`,
          ...(kept.length > 0 ? [`Its repos stay until you add --delete-data: ${kept.join(', ')}`] : []),
        ].join('\n'),
      );
    },
  );
}
