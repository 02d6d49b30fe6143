import { Option, type Command } from 'commander';
import { PcloudError } from '../../model/errors.ts';
import { withoutTag } from '../../model/image-tags.ts';
import type { SourceChoice } from '../../workflows/apps/sources.ts';
import { valueInputOf, withEnv, withValues, type EnvFlag, type ValueFlags } from '../app-flags.ts';
import { describeApp } from '../app-output.ts';
import { withChange, withExamples, type ChangeOptions } from '../options.ts';
import { printOutcome } from '../output.ts';
import { runJob } from '../run-job.ts';

interface InstallFlags extends ChangeOptions, EnvFlag, ValueFlags {
  name?: string;
  catalog?: string;
  image?: string;
  port?: string;
  chart?: string;
  chartVersion?: string;
  from?: string;
}

const sources = ['catalog', 'image', 'chart', 'from'];

export function appInstallCommand(app: Command): void {
  const source = (flags: string, description: string): Option => {
    const option = new Option(flags, description);
    return option.conflicts(sources.filter((other) => other !== option.name()));
  };
  const command = withEnv(app.command('install [catalog-app]'))
    .summary('add an app from the catalog, an image, a chart or a kustomization')
    .description('add an app from the catalog, an image, a Helm chart or a kustomization')
    .option('--name <name>', 'what to call it (default: the name of its source)')
    .addOption(source('--catalog <dir>', 'a folder of your own catalog apps'))
    .addOption(source('--image <ref>', 'run this image'))
    .option('--port <number>', 'with --image, the port on which it answers HTTP')
    .addOption(source('--chart <ref>', 'a chart: folder, .tgz, https://REPO/CHART or oci://PATH/CHART'))
    .option('--chart-version <version>', 'with --chart (default: the newest)')
    .addOption(source('--from <dir>', 'a kustomization'));
  withExamples(
    command,
    'pcloud app install podinfo --env home --set message=Hello',
    'pcloud app install --image docker.io/traefik/whoami:v1.11 --port 80 --env home',
    'pcloud app install --chart oci://ghcr.io/stefanprodan/charts/podinfo --name demo --env home',
  );
  withChange(withValues(command)).action(async (argument: string | undefined, flags: InstallFlags) => {
    const { env: environment, image, port } = flags;
    const source = sourceIn(argument, flags);
    const name = flags.name ?? argument ?? (image && withoutTag(image).split('/').at(-1));
    const set = [
      ...(image ? [`image=${image}`] : []),
      ...(port ? [`port=${port}`] : []),
      ...(flags.set ?? []),
    ];
    const { installApp } = await import('../../workflows/apps/install.ts');
    const outcome = await runJob(flags, async (job) =>
      installApp(job, { environment, name, source, input: await valueInputOf(job, { ...flags, set }) }),
    );
    printOutcome(outcome, (apps) =>
      apps.flatMap((each) => [describeApp(each, flags.wait), each.notes || []].flat()).join('\n\n'),
    );
  });
}

function sourceIn(app: string | undefined, flags: InstallFlags): SourceChoice {
  if (flags.port !== undefined && flags.image === undefined)
    throw new PcloudError('invalid-input', '--port goes with --image', 'Leave it out.');
  if (flags.chartVersion !== undefined && flags.chart === undefined)
    throw new PcloudError('invalid-input', '--chart-version goes with --chart', 'Leave it out.');
  if (flags.image !== undefined) return { kind: 'image' };
  if (flags.chart !== undefined)
    return { kind: 'chart', reference: flags.chart, version: flags.chartVersion };
  if (flags.from !== undefined) return { kind: 'kustomization', folder: flags.from };
  if (app !== undefined) return { kind: 'catalog', name: app, folder: flags.catalog };
  throw new PcloudError(
    'invalid-input',
    'no app was named',
    'Name one from `pcloud app catalog`, or give --image, --chart or --from.',
  );
}
