import type { Command } from 'commander';
import { withExamples, withTarget, withYes, type ChangeOptions } from '../options.ts';
import { printOutcome } from '../output.ts';
import { runJob } from '../run-job.ts';

export function keysRemoveCommand(keys: Command): void {
  const command = keys
    .command('remove <name>')
    .summary('revoke an operator, and replace the keys that they could read')
    .description("revoke an operator's keys and kubeconfig, and replace the keys that would let them read on")
    .option('--no-rotate', 'leave the age keys and deploy keys that they could read')
    .option('--dry-run', 'print the steps, and take none');
  withExamples(command, 'pcloud keys remove desktop');
  withTarget(withYes(command)).action(async (name: string, flags: ChangeOptions & { rotate: boolean }) => {
    const [{ removeOperator }, { describeRemoval }] = await Promise.all([
      import('../../workflows/keys/remove.ts'),
      import('../keys-output.ts'),
    ]);
    printOutcome(await runJob(flags, (job) => removeOperator(job, name, flags)), (removed) =>
      describeRemoval(name, removed),
    );
  });
}
