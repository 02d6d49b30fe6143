import { Option, type Command } from 'commander';
import { loginOf, withFilesDir, withLogin, withRollout, type LoginFlags } from '../machine-flags.ts';
import { withExamples, withYes, type ChangeOptions } from '../options.ts';
import { printOutcome } from '../output.ts';
import { runJob } from '../run-job.ts';

type Flags = ChangeOptions & LoginFlags & { to?: string; latest?: boolean; filesDir?: string };

const timeout = '4h';

export function nodeUpgradeCommand(node: Command): void {
  const command = node
    .command('upgrade')
    .summary('move every node to a newer k3s, one at a time')
    .description(
      'Upgrades k3s on the servers, then on the workers. Each node is drained unless it is alone, and the next ' +
        'waits until every volume has its replicas. The first failure stops it; run it again to carry on.',
    )
    .option('--to <version>', 'a k3s release (default: the one that this pcloud gives a new cluster)')
    .addOption(new Option('--latest', "the release of k3s's stable channel").conflicts('to'));
  withExamples(command, 'pcloud node upgrade --latest --dry-run', 'pcloud node upgrade --to v1.36.3+k3s1');
  withRollout(withYes(withFilesDir(withLogin(command))), timeout).action(async (flags: Flags) => {
    const { to, latest, filesDir } = flags;
    if (to !== undefined) (await import('../machine-input.ts')).checkRelease(to);
    const { upgradeNodes } = await import('../../workflows/machines/upgrade-nodes.ts');
    printOutcome(
      await runJob({ timeout, ...flags }, (job) =>
        upgradeNodes(job, { to, latest, filesDir, login: loginOf(flags) }),
      ),
      (version) => `Every node runs k3s ${version}.`,
    );
  });
}
