import type { Command } from 'commander';
import type { MemberDetails } from '../../workflows/fleet/list.ts';
import { withExamples, withOutput, withTarget, type ListOptions } from '../options.ts';
import { printDocument, printFields } from '../output.ts';
import { runJob } from '../run-job.ts';

export function clusterStatusCommand(cluster: Command): void {
  const command = cluster
    .command('status <name>')
    .description("print a member's phase, conditions, addresses and versions");
  withExamples(command, 'pcloud cluster status edge-1');
  withTarget(withOutput(command)).action(async (name: string, flags: ListOptions) => {
    const { showMember } = await import('../../workflows/fleet/list.ts');
    const details = await runJob(flags, (job) => showMember(job, name));
    if (flags.output === 'table') printFields(fieldsOf(details));
    else await printDocument(flags.output, details);
  });
}

function fieldsOf(details: MemberDetails): Record<string, string[]> {
  const { phase, reason, lastError, conditions } = details;
  const isToldBelow = reason === lastError || conditions.some(({ message }) => message === reason);
  const given = (text?: string): string[] => (text ? [text] : []);
  return {
    Name: [details.name],
    Phase: [reason && !isToldBelow ? `${phase} (${reason})` : phase],
    'Set-up': given(details.setUp),
    Error: lastError?.split('\n') ?? [],
    Condition: conditions.map(({ type, message }) => `${type}: ${message}`),
    Kind: given(details.kind),
    Owner: given(details.owner),
    Wanted: [details.running ? 'running' : 'suspended'],
    API: given(details.apiUrl),
    Ingress: given(details.ingressAddress),
    Git: [details.repoUrl],
    Kubeconfig: given(details.kubeconfig),
    Envs: details.environments,
    Versions: Object.entries(details.versions ?? {}).map(([name, version]) => `${name} ${version}`),
  };
}
