import type { Command } from 'commander';
import { withChange, withConfirmName, withExamples, type ChangeOptions } from '../options.ts';
import { printOutcome } from '../output.ts';
import { runJob } from '../run-job.ts';

export function volumeDeleteCommand(volume: Command): void {
  const command = volume
    .command('delete <volume>')
    .description('delete a volume that has no owner, for good');
  withExamples(command, 'pcloud volume delete home/old-vault--data --confirm home/old-vault--data');
  withChange(withConfirmName(command)).action(async (name: string, flags: ChangeOptions) => {
    const { deleteVolume } = await import('../../workflows/volumes/delete.ts');
    printOutcome(
      await runJob(flags, (job) => deleteVolume(job, name)),
      (deleted) => `The volume ${deleted} is ${flags.wait ? '' : 'being '}deleted.`,
    );
  });
}
