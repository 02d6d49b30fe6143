import type { Command } from 'commander';
import { withExamples, withTarget, type ChangeOptions } from '../options.ts';
import { printOutcome } from '../output.ts';
import { runJob } from '../run-job.ts';

type Flags = ChangeOptions & { out: string; sshKey?: string; ageRecipient?: string };

export function keysAddCommand(keys: Command): void {
  const command = keys
    .command('add <name>')
    .summary('add an operator, or another machine of yours')
    .description('add an operator, or another machine of yours: an SSH key, an age key and a kubeconfig')
    .requiredOption('--out <folder>', 'a new folder for the kubeconfig and the keys that pcloud makes')
    .option('--ssh-key <file>', 'their public SSH key (default: make one)')
    .option('--age-recipient <key>', 'their public age key, age1... (default: make one)')
    .option('--dry-run', 'print the change, with secrets masked, and make none');
  withExamples(
    command,
    'pcloud keys add desktop --out desktop-keys',
    'pcloud keys add ada --out ada-keys --ssh-key ada.pub',
  );
  withTarget(command).action(async (name: string, flags: Flags) => {
    const { addOperator } = await import('../../workflows/keys/add.ts');
    const wish = { name, folder: flags.out, sshKeyFile: flags.sshKey, ageRecipient: flags.ageRecipient };
    printOutcome(await runJob(flags, (job) => addOperator(job, wish)), ({ holds }) =>
      [
        `${name} is an operator. Whoever has the folder ${flags.out} can run the cluster.`,
        'Move it to their machine by a safe way, and delete it after they have run:',
        '',
        `  pcloud connect FOLDER${holds.ssh ? '' : ' --ssh-key PRIVATE_KEY'}${holds.age ? '' : ' --age-key AGE_KEY'}`,
      ].join('\n'),
    );
  });
}
