import type { Command } from 'commander';
import { withExamples, withOutput, withTarget, type ListOptions } from '../options.ts';
import { printList } from '../output.ts';
import { runJob } from '../run-job.ts';

export function nodeListCommand(node: Command): void {
  const command = node
    .command('list')
    .description('list the nodes, and how many copies of volumes each holds');
  withExamples(command, 'pcloud node list', 'pcloud node list -o json');
  withTarget(withOutput(command)).action(async (flags: ListOptions) => {
    const { listNodes } = await import('../../workflows/machines/list-nodes.ts');
    await printList(
      flags.output,
      await runJob(flags, listNodes),
      ['name', 'role', 'pool', 'state', 'version', 'address', 'host', 'replicas'],
      'The cluster has no nodes.',
    );
  });
}
