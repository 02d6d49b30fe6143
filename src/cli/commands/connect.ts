import { Option, type Command } from 'commander';
import type { Connected } from '../../workflows/keys/connect.ts';
import { withExamples, withTarget, withYes, type ChangeOptions } from '../options.ts';
import { printOutcome } from '../output.ts';
import { runJob } from '../run-job.ts';

type Flags = ChangeOptions &
  Partial<Record<'sshKey' | 'ageKey' | 'hostKey' | 'recoveryKey' | 'name', string>>;

export function connectCommand(program: Command): void {
  const command = program
    .command('connect')
    .description("set this machine up from a kubeconfig and an operator's keys")
    .argument('[folder]', "from `pcloud keys add`, or a copy of another machine's key folder")
    .option('--ssh-key <file>', 'your private SSH key, if the folder has none')
    .option('--age-key <file>', 'your age key, if the folder has none')
    .option('--host-key <fingerprint>', 'trust the git server with this fingerprint, whatever is pinned')
    .addOption(
      new Option('--recovery-key <file>', 'when no operator has keys any more: become a new one').conflicts(
        'ageKey',
      ),
    )
    .option('--name <name>', 'the name of that new operator')
    .option('--dry-run', 'try the keys, and change nothing');
  withExamples(
    command,
    'pcloud connect desktop-keys',
    'pcloud connect --recovery-key recovery.agekey --name new-laptop',
  );
  withTarget(withYes(command)).action(async (folder: string | undefined, flags: Flags) => {
    const { name, recoveryKey: recoveryKeyFile, sshKey: sshKeyFile, ageKey: ageKeyFile, hostKey } = flags;
    if (
      (name === undefined) !== (recoveryKeyFile === undefined) ||
      (name !== undefined && folder !== undefined)
    )
      command.error('error: --recovery-key and --name go together, and without a folder');
    const outcome = await runJob(flags, async (job) => {
      if (name === undefined || recoveryKeyFile === undefined) {
        const { connectMachine } = await import('../../workflows/keys/connect.ts');
        return connectMachine(job, { folder, sshKeyFile, ageKeyFile, hostKey });
      }
      const { recoverAccess } = await import('../../workflows/keys/recover.ts');
      return recoverAccess(job, { name, recoveryKeyFile, sshKeyFile, hostKey });
    });
    printOutcome(outcome, describe);
  });
}

function describe({ role, keyFolder, contextToUse }: Connected): string {
  const context = contextToUse
    ? `\nTo use its kubeconfig, run: kubectl config use-context ${contextToUse}`
    : '';
  return `This machine is ${role}. Its keys are in ${keyFolder}.${context}`;
}
