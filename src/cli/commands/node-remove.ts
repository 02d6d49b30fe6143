import type { Command } from 'commander';
import { loginOf, withLogin, withRollout, type LoginFlags } from '../machine-flags.ts';
import { withExamples, withYes, type ChangeOptions } from '../options.ts';
import { printOutcome } from '../output.ts';
import { runJob } from '../run-job.ts';

type Flags = ChangeOptions & LoginFlags & { dead?: boolean };

const timeout = '30m';

export function nodeRemoveCommand(node: Command): void {
  const command = node
    .command('remove <node>')
    .summary('drain a node, take it out of the cluster, and remove k3s from it')
    .description(
      'Drains a node, takes it out of the cluster and removes k3s from it. It refuses to take away the last ' +
        "good copy of a volume, or etcd's quorum.",
    )
    .option('--dead', 'the machine no longer answers: do not drain it or log in to it');
  withExamples(command, 'pcloud node remove worker-2', 'pcloud node remove server-3 --dead');
  withRollout(withYes(withLogin(command)), timeout).action(async (name: string, flags: Flags) => {
    const { removeNode } = await import('../../workflows/machines/remove-node.ts');
    const how = { dead: flags.dead ?? false, login: loginOf(flags) };
    printOutcome(await runJob({ timeout, ...flags }, (job) => removeNode(job, name, how)), () =>
      [
        `The node ${name} is removed. Take it out of your cluster file too, or \`pcloud cluster up\` adds it again.`,
        flags.dead
          ? "The machine still holds a join token and volumes' data: wipe it before it is switched on again."
          : "Longhorn's folder on the machine is kept, with stale copies of volumes.",
      ].join('\n'),
    );
  });
}
