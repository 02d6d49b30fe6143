import type { Command } from 'commander';
import { withEnv, type EnvFlag } from '../app-flags.ts';
import {
  withChange,
  withExamples,
  withOutput,
  withTarget,
  type ChangeOptions,
  type ListOptions,
} from '../options.ts';
import { printList, printOutcome } from '../output.ts';
import { runJob } from '../run-job.ts';
import { readSecret } from '../secret-input.ts';

interface AddFlags extends ChangeOptions, EnvFlag {
  username: string;
  passwordFile?: string;
  passwordStdin?: boolean;
}

const loadWorkflows = (): Promise<typeof import('../../workflows/apps/registries.ts')> =>
  import('../../workflows/apps/registries.ts');

export function envRegistryCommand(env: Command): void {
  const registry = env
    .command('registry')
    .description("manage the logins with which an environment's apps pull images");

  const add = withEnv(registry.command('add <host>'))
    .description('store a login, encrypted, or replace it; asks for the password')
    .requiredOption('-u, --username <name>', 'the user name at the registry')
    .option('--password-file <file>', 'read the password or token from a file')
    .option('--password-stdin', 'read it from standard input');
  withExamples(
    add,
    'pcloud env registry add registry.example.com --env home --username ci --password-file token.txt',
  );
  withChange(add).action(async (host: string, flags: AddFlags) => {
    const { addRegistry } = await loadWorkflows();
    const file = flags.passwordStdin ? '-' : flags.passwordFile;
    const outcome = await runJob(flags, async (job) => {
      const password = await readSecret(job, {
        question: 'Password:',
        file,
        hint: 'Add --password-stdin or --password-file.',
      });
      return addRegistry(job, flags.env, { registry: host, username: flags.username, password });
    });
    printOutcome(outcome, (name) => `The apps of ${flags.env} pull from ${name} as ${flags.username}.`);
  });

  const list = withEnv(registry.command('list')).description('list the logins, without their passwords');
  withExamples(list, 'pcloud env registry list --env home');
  withTarget(withOutput(list)).action(async (flags: ListOptions & EnvFlag) => {
    const { listRegistries } = await loadWorkflows();
    const logins = await runJob(flags, (job) => listRegistries(job, flags.env));
    await printList(
      flags.output,
      logins,
      ['name', 'username'],
      'No logins. Add one with `pcloud env registry add`.',
    );
  });

  const remove = withEnv(registry.command('remove <host>')).description('forget a login');
  withExamples(remove, 'pcloud env registry remove registry.example.com --env home');
  withChange(remove).action(async (host: string, flags: ChangeOptions & EnvFlag) => {
    const { removeRegistry } = await loadWorkflows();
    printOutcome(
      await runJob(flags, (job) => removeRegistry(job, flags.env, host)),
      (name) => `${flags.env} has no login for ${name}.`,
    );
  });
}
