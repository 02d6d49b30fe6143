import { Option, type Command } from 'commander';
import type { DownResult } from '../../workflows/machines/down.ts';
import { loginOf, withLogin, withRollout, type LoginFlags } from '../machine-flags.ts';
import { withConfirmName, withExamples, type ChangeOptions } from '../options.ts';
import { printOutcome } from '../output.ts';
import { runJob } from '../run-job.ts';

type Flags = ChangeOptions & LoginFlags & { file?: string; deleteData?: boolean; backup?: string | false };

const timeout = '30m';

export function clusterDownCommand(cluster: Command): void {
  const command = cluster
    .command('down')
    .summary('take the platform and k3s off the machines; the data stays')
    .description(
      "Runs destroy, then removes k3s from the hosts that `cluster up` installed it on. k3s's datastore and " +
        'every volume stay, and `cluster up` brings the same cluster back. An adopted k3s keeps running.',
    )
    .addOption(
      new Option('-f, --file <file>', 'the file of `cluster up` (default: the hosts on record)').conflicts(
        'cluster',
      ),
    )
    .option('--delete-data', 'also delete the datastore, the git data and every volume, for good')
    .option('--backup <file>', 'where to write the last backup of the repos (default: beside the keys)')
    .option('--no-backup', 'take none, as when the cluster is lost');
  withExamples(
    command,
    'pcloud cluster down',
    'pcloud cluster down -f cluster.yaml --delete-data --confirm home',
  );
  withRollout(withConfirmName(withLogin(command)), timeout).action(async (flags: Flags) => {
    const file =
      flags.file === undefined
        ? undefined
        : await (await import('../machine-input.ts')).readClusterFile(flags.file, flags);
    const { clusterDown } = await import('../../workflows/machines/down.ts');
    const { deleteData = false, backup } = flags;
    const target = file && { kubeconfig: file.kubeconfig, context: file.context };
    const outcome = await runJob({ timeout, ...flags, ...target }, (job) =>
      clusterDown(job, { file, deleteData, backup, login: loginOf(flags) }),
    );
    printOutcome(outcome, (result) =>
      [describe(result, flags), ...(result.backup ? [`The last backup is ${result.backup}`] : [])].join('\n'),
    );
  });
}

function describe({ name, adopted }: DownResult, { deleteData, cluster }: Flags): string {
  const wayBack =
    cluster === undefined
      ? 'run `pcloud cluster up -f FILE`'
      : `run \`pcloud cluster up -f FILE --context ${name} --no-bootstrap\`, then \`pcloud bootstrap --cluster ${name}\``;
  const data = deleteData ? 'Its data is deleted.' : `Its data is kept. To bring it back, ${wayBack}.`;
  return `The cluster ${name} is ${adopted ? 'a stock k3s again' : 'down'}. ${data}`;
}
