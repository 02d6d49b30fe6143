import { Option, type Command } from 'commander';
import { withEnv, type EnvFlag } from '../app-flags.ts';
import { withExamples, withTarget, type TargetOptions } from '../options.ts';
import { printNote, printResult } from '../output.ts';
import { runJob } from '../run-job.ts';

export function waitCommand(program: Command): void {
  const oidc = new Option(
    '--oidc [path]',
    'also until OIDC discovery and its keys answer for the issuer at this path',
  );
  const command = withEnv(program.command('wait [apps...]'))
    .summary('wait until apps are healthy and their URLs answer')
    .description('wait until apps (default: all) are healthy and their URLs serve a valid certificate')
    .addOption(oidc.preset('/'));
  withExamples(
    command,
    'pcloud wait podinfo --env home --timeout 5m',
    'pcloud wait keycloak --env home --oidc /realms/home',
  );
  withTarget(command).action(async (apps: string[], flags: TargetOptions & EnvFlag & { oidc?: string }) => {
    const { waitForApps } = await import('../../workflows/status/wait.ts');
    const results = await runJob(flags, (job) =>
      waitForApps(job, { environment: flags.env, apps, oidcPath: flags.oidc }),
    );
    if (results.length === 0) printNote(`${flags.env} has no apps.`);
    for (const { name, urls } of results)
      printResult(`${name} is ready${urls.length > 0 ? ` at ${urls.join(' and ')}` : ''}`);
  });
}
