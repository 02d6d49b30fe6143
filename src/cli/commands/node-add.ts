import { Option, type Command } from 'commander';
import { loginOf, withFilesDir, withLogin, withRollout, type LoginFlags } from '../machine-flags.ts';
import type { HostFlags } from '../machine-input.ts';
import { repeated, withExamples, type ChangeOptions } from '../options.ts';
import { printOutcome } from '../output.ts';
import { runJob } from '../run-job.ts';

type Flags = ChangeOptions & LoginFlags & HostFlags & { filesDir?: string };

const timeout = '30m';

export function nodeAddCommand(node: Command): void {
  const command = node
    .command('add')
    .summary('check and prepare machines, and join them to the cluster')
    .description("check machines, prepare them, and join them on the cluster's release of k3s")
    .argument('<hosts...>', 'each [USER@]HOST, as for ssh')
    .option('--pool <name>', 'the pool to join or to make (default: the one pool of that role)')
    .addOption(new Option('--role <role>', "default: the pool's, else worker").choices(['server', 'worker']))
    .option('--label <key=value>', 'for a new pool; may be repeated', repeated)
    .option('--taint <key=value:effect>', 'for a new pool; may be repeated', repeated)
    .option('--annotation <key=value>', 'for a new pool; may be repeated', repeated)
    .option('--name <name>', "name of the node (default: the machine's host name)")
    .option('--node-ip <address>', 'the address that other nodes use (default: that of the default route)')
    .option('--ssh-port <port>', 'default: as ssh');
  withExamples(
    command,
    'pcloud node add 192.168.1.14',
    'pcloud node add 192.168.1.12 192.168.1.13 --role server',
    'pcloud node add admin@gpu-1 --pool gpu --taint gpu=true:NoSchedule',
  );
  withRollout(withFilesDir(withLogin(command)), timeout).action(async (words: string[], flags: Flags) => {
    const { hostsFrom, poolFrom } = await import('../machine-input.ts');
    const addition = {
      hosts: hostsFrom(words, flags),
      pool: poolFrom(flags),
      login: loginOf(flags),
      filesDir: flags.filesDir,
    };
    const { addNodes } = await import('../../workflows/machines/add-nodes.ts');
    printOutcome(
      await runJob({ timeout, ...flags }, (job) => addNodes(job, addition)),
      (names) => `${names.join(', ')} ${names.length > 1 ? 'are' : 'is'} Ready.`,
    );
  });
}
