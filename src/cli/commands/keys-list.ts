import type { Command } from 'commander';
import { withExamples, withOutput, withTarget, type ListOptions } from '../options.ts';
import { printList } from '../output.ts';
import { runJob } from '../run-job.ts';

export function keysListCommand(keys: Command): void {
  const command = keys.command('list').description("list the operators, and the git server's fingerprint");
  withExamples(command, 'pcloud keys list', 'pcloud keys list -o json');
  withTarget(withOutput(command)).action(async (flags: ListOptions) => {
    const { listOperators } = await import('../../workflows/keys/list.ts');
    const operators = await runJob(flags, listOperators);
    await printList(flags.output, operators, ['name', 'sshKey', 'ageRecipient', 'kubeconfig', 'note'], '');
  });
}
