import type { Command } from 'commander';
import type { EnvironmentDetails } from '../../workflows/environments/show.ts';
import { withExamples, withOutput, withTarget, type ListOptions } from '../options.ts';
import { printDocument, printFields } from '../output.ts';
import { runJob } from '../run-job.ts';

export function envShowCommand(env: Command): void {
  const command = env.command('show <env>').description("print an environment's state, settings and apps");
  withExamples(command, 'pcloud env show home');
  withTarget(withOutput(command)).action(async (name: string, flags: ListOptions) => {
    const { showEnvironment } = await import('../../workflows/environments/show.ts');
    const details = await runJob(flags, (job) => showEnvironment(job, name));
    if (flags.output === 'table') printFields(fieldsOf(details));
    else await printDocument(flags.output, details);
  });
}

function fieldsOf(details: EnvironmentDetails): Record<string, string[]> {
  const { phase, reason, conditions, owner, quota = {} } = details;
  const limits = new Map(Object.entries(quota));
  return {
    Name: [details.name],
    Phase: [reason && conditions.length === 0 ? `${phase} (${reason})` : phase],
    Condition: conditions.map(({ type, message }) => `${type}: ${message}`),
    Domain: [details.domain],
    Owner: owner ? [owner] : [],
    Git: [details.repo],
    Uses: Object.entries(details.usage).map(
      ([key, used]) => `${key} ${used}${limits.has(key) ? ` of ${limits.get(key)}` : ''}`,
    ),
    Apps: details.apps.map((app) => `${app.name} ${app.url ?? ''} (${app.phase})`),
    Addresses: details.addresses.map(({ app, address }) => `${address} (${app})`),
    Shares: details.shares.map(({ name, smb, nfs, size }) => `${name} ${smb ?? nfs ?? size}`),
  };
}
