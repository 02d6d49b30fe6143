import type { Command } from 'commander';
import { withExamples, withOutput, withTarget, type ListOptions } from '../options.ts';
import { printList } from '../output.ts';
import { runJob } from '../run-job.ts';

export function envListCommand(env: Command): void {
  const command = env.command('list').description('list the environments and how each is doing');
  withExamples(command, 'pcloud env list', 'pcloud env list -o json');
  withTarget(withOutput(command)).action(async (flags: ListOptions) => {
    const { listEnvironments } = await import('../../workflows/environments/list.ts');
    const whenEmpty = 'No environments yet. Add one with `pcloud env create NAME`.';
    await printList(
      flags.output,
      await runJob(flags, listEnvironments),
      ['name', 'phase', 'domain', 'owner', 'reason'],
      whenEmpty,
    );
  });
}
