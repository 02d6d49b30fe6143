import type { Command } from 'commander';
import {
  environmentSettingsIn,
  withEnvironmentSettings,
  type EnvironmentFlags,
} from '../environment-flags.ts';
import { repeated, withChange, withExamples, type ChangeOptions } from '../options.ts';
import { printOutcome } from '../output.ts';
import { runJob } from '../run-job.ts';

export function envSetCommand(env: Command): void {
  const command = withEnvironmentSettings(
    env.command('set <env>').description("change an environment's domain, owner or quota"),
  ).option(
    '--unset <key>',
    'back to the default: domain, owner, quota or quota.KEY; may be repeated',
    repeated,
  );
  withExamples(
    command,
    'pcloud env set home --domain home.example.com',
    'pcloud env set home --quota memory=8Gi --unset quota.pods',
  );
  withChange(command).action(
    async (name: string, flags: ChangeOptions & EnvironmentFlags & { unset?: string[] }) => {
      const { setEnvironment } = await import('../../workflows/environments/set.ts');
      const change = { set: await environmentSettingsIn(flags), unset: flags.unset ?? [] };
      printOutcome(await runJob(flags, (job) => setEnvironment(job, name, change)), (urls) =>
        [`The environment ${name} has these settings${flags.wait ? '' : ' in git'}.`, ...urls].join('\n  '),
      );
    },
  );
}
