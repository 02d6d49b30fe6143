import type { Command } from 'commander';
import {
  environmentSettingsIn,
  withEnvironmentSettings,
  type EnvironmentFlags,
} from '../environment-flags.ts';
import { withChange, withExamples, type ChangeOptions } from '../options.ts';
import { printOutcome } from '../output.ts';
import { runJob } from '../run-job.ts';

export function envCreateCommand(env: Command): void {
  const command = env
    .command('create <name>')
    .description('add an environment: a namespace, a private repo and keys');
  withExamples(
    command,
    'pcloud env create home',
    'pcloud env create shop --domain shop.example.com --quota memory=8Gi',
  );
  withChange(withEnvironmentSettings(command)).action(
    async (name: string, flags: ChangeOptions & EnvironmentFlags) => {
      const { createEnvironment } = await import('../../workflows/environments/create.ts');
      const settings = await environmentSettingsIn(flags);
      printOutcome(
        await runJob(flags, (job) => createEnvironment(job, name, settings)),
        ({ domain, repoUrl, hasApps }) =>
          [
            `The environment ${name} is ${flags.wait ? 'ready' : 'in git'}.`,
            '',
            `  Git    ${repoUrl}`,
            `  Apps   https://APP.${domain}`,
            '',
            `Next: pcloud app ${hasApps ? 'list' : 'install podinfo'} --env ${name}`,
          ].join('\n'),
      );
    },
  );
}
