import type { Command } from 'commander';
import { withChange, withDnsToken, withExamples, withYes, type ChangeOptions } from '../options.ts';
import { printOutcome } from '../output.ts';
import { runJob } from '../run-job.ts';
import { bootstrapSummary } from './bootstrap.ts';

type Flags = ChangeOptions & {
  file: string;
  adopt?: boolean;
  latest?: boolean;
  bootstrap: boolean;
  chartsDir?: string;
  dnsTokenFile?: string;
};

const defaultTimeout = '45m';

export function clusterUpCommand(cluster: Command): void {
  const command = cluster
    .command('up')
    .summary('put k3s and the platform on machines, over SSH')
    .description(
      'Checks every host of the file, installs what Longhorn needs and k3s, adds a context named after the ' +
        'cluster to your kubeconfig, and runs bootstrap. Run it again to carry on after an interruption, or ' +
        'to apply what changed in the file. It never removes a node.',
    )
    .requiredOption('-f, --file <file>', 'the settings of pcloud.yaml, and under `machines` the hosts')
    .option('--adopt', 'take over a k3s that is already there, after showing what will stop')
    .option('--latest', "give a new cluster the release of k3s's stable channel")
    .option('--no-bootstrap', 'stop at an empty cluster, as `pcloud restore` needs')
    .option('--charts-dir <folder>', 'take charts from here instead of downloading them');
  withExamples(command, 'pcloud cluster up -f cluster.yaml', 'pcloud cluster up -f cluster.yaml --dry-run');
  withChange(withYes(withDnsToken(command)), defaultTimeout).action(async (flags: Flags) => {
    if (flags.cluster !== undefined)
      command.error('error: a member of a fleet is set up by `pcloud cluster add`');
    const file = await (await import('../machine-input.ts')).readClusterFile(flags.file, flags);
    const { clusterUp } = await import('../../workflows/machines/up.ts');
    const { kubeconfig, timeout = defaultTimeout } = file;
    const { adopt, latest, bootstrap } = flags;
    const outcome = await runJob({ ...flags, kubeconfig, timeout }, (job) =>
      clusterUp(job, file, { adopt, latest, bootstrap }),
    );
    printOutcome(outcome, ({ platform, context }) =>
      platform
        ? bootstrapSummary(platform, { kubeconfig, context }, flags.wait)
        : `The cluster of the context ${context} is up.`,
    );
  });
}
