import { Option, type Command } from 'commander';
import { PcloudError } from '../../model/errors.ts';
import type { Upgrade } from '../../workflows/apps/upgrade.ts';
import { valueInputOf, withEnv, withUnset, withValues, type EnvFlag, type ValueFlags } from '../app-flags.ts';
import { describeApp } from '../app-output.ts';
import { withChange, withExamples, withYes, type ChangeOptions } from '../options.ts';
import { printOutcome } from '../output.ts';
import { runJob } from '../run-job.ts';

type UpgradeFlags = ChangeOptions &
  EnvFlag &
  ValueFlags &
  Pick<Upgrade, 'catalog' | 'chart' | 'chartVersion' | 'from'> & { all?: boolean };

const forOneApp = ['chart', 'chartVersion', 'from', 'values', 'set', 'setSecret', 'unset'];

export function appUpgradeCommand(app: Command): void {
  const command = withEnv(app.command('upgrade [app]'))
    .summary('move an app to the present state of its source')
    .description('move an app to the present state of its source, after a snapshot of its volumes')
    .addOption(new Option('--all', 'every app of the environment, in one commit').conflicts(forOneApp))
    .option('--catalog <dir>', 'the folder of your own catalog apps')
    .option('--chart <ref>', 'where its chart is now')
    .option('--chart-version <version>', 'the version of its chart (default: the newest)')
    .option('--from <dir>', 'where its kustomization is now');
  withExamples(
    command,
    'pcloud app upgrade podinfo --env home',
    'pcloud app upgrade --all --env home --dry-run',
  );
  withChange(withYes(withUnset(withValues(command)))).action(
    async (name: string | undefined, flags: UpgradeFlags) => {
      if (Boolean(name) === Boolean(flags.all))
        throw new PcloudError(
          'invalid-input',
          'it is not clear which apps to upgrade',
          'Give either a name or --all.',
        );
      const { upgradeApps } = await import('../../workflows/apps/upgrade.ts');
      const outcome = await runJob(flags, async (job) =>
        upgradeApps(job, { ...flags, environment: flags.env, name, input: await valueInputOf(job, flags) }),
      );
      printOutcome(outcome, (apps) =>
        apps
          .flatMap((each) => [describeApp(each, flags.wait), ...each.images.map((image) => `  ${image}`)])
          .join('\n'),
      );
    },
  );
}
