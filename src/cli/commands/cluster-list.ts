import type { Command } from 'commander';
import { withExamples, withOutput, withTarget, type ListOptions } from '../options.ts';
import { printDocument, printList } from '../output.ts';
import { runJob } from '../run-job.ts';

export function clusterListCommand(cluster: Command): void {
  const command = cluster
    .command('list')
    .description("list the fleet's members and how each is doing")
    .option('--owner <label>', 'only the members of this owner');
  withExamples(command, 'pcloud cluster list', 'pcloud cluster list --owner shops -o json');
  withTarget(withOutput(command)).action(async (flags: ListOptions & { owner?: string }) => {
    const { listMembers } = await import('../../workflows/fleet/list.ts');
    const members = await runJob(flags, (job) => listMembers(job, flags.owner));
    if (flags.output !== 'table') return printDocument(flags.output, members);
    const rows = members.map((member) => ({
      ...member,
      'set-up': member.setUp,
      api: member.apiUrl,
      ingress: member.ingressAddress,
      conditions: member.conditions.map(({ type }) => type).join(',') || undefined,
    }));
    await printList(
      'table',
      rows,
      ['name', 'phase', 'set-up', 'kind', 'owner', 'api', 'ingress', 'conditions', 'reason'],
      flags.owner === undefined
        ? 'The fleet has no members yet. Add one with `pcloud cluster add`.'
        : 'No member has that owner.',
    );
  });
}
