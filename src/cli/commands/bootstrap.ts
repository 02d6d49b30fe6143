import type { Command } from 'commander';
import type { BootstrapResult } from '../../workflows/bootstrap/bootstrap.ts';
import {
  withChange,
  withDnsToken,
  withExamples,
  withYes,
  type ChangeOptions,
  type TargetOptions,
} from '../options.ts';
import { printOutcome } from '../output.ts';
import { runJob } from '../run-job.ts';

const defaultTimeout = '30m';

export function bootstrapCommand(parent: Command): void {
  const command = parent
    .command('bootstrap')
    .summary('install the platform on a cluster and hand it to Flux')
    .description(
      'Installs MetalLB, Longhorn, the soft-serve git server and Flux, writes the platform repo, and waits ' +
        'until Flux has added Traefik, cert-manager and a private CA. Run it again to carry on after an ' +
        'interruption, or to commit changed settings.',
    )
    .option('-f, --file <file>', 'settings file; flags win over it (default: ./pcloud.yaml)')
    .option('--name <name>', 'name of the cluster (default: pcloud)')
    .option(
      '--address-pool <ranges>',
      "free addresses on the nodes' network: FIRST-LAST or CIDR, comma-separated",
    )
    .option('--soft-serve-ip <address>', "the git server's address (default: the first free one of the pool)")
    .option('--ingress-ip <address>', "the ingress's address (default: the next free one)")
    .option('--domain <domain>', 'apps answer at APP.ENVIRONMENT.DOMAIN (default: a nip.io name)')
    .option('--admin-pub-key <file>', 'your SSH public key (default: a new key)')
    .option('--admin-priv-key <file>', 'your SSH private key (default: a new key)')
    .option('--charts-dir <folder>', 'take charts from here instead of downloading them')
    .option('--storage-dir <folder>', 'where each node keeps volumes (default: /var/lib/longhorn)')
    .option('--volume-default-replica-count <count>', 'copies of each volume (default: the nodes, at most 3)')
    .option('--backup-credentials-file <file>', 'YAML file with the login of an S3 or SMB backup target')
    .option('--repo <name>', 'name of the platform repo (default: pcloud)')
    .option('--branch <name>', 'branch that Flux follows (default: main)');
  withExamples(
    command,
    'pcloud bootstrap --address-pool 192.168.1.240-192.168.1.250',
    'pcloud bootstrap --dry-run',
  );
  withChange(withYes(withDnsToken(command)), defaultTimeout).action(
    async (flags: ChangeOptions & { file?: string }) => {
      const input = await (await import('../bootstrap-input.ts')).readBootstrapInput(flags);
      const { bootstrap } = await import('../../workflows/bootstrap/bootstrap.ts');
      const { kubeconfig, context, timeout = defaultTimeout } = input;
      const outcome = await runJob({ ...flags, kubeconfig, context, timeout }, (job) =>
        bootstrap(job, input),
      );
      printOutcome(outcome, (result) => bootstrapSummary(result, input, flags.wait));
    },
  );
}

export function bootstrapSummary(
  { cluster, repoUrl, keyFolder, recoveryKeyFile }: BootstrapResult,
  target: TargetOptions,
  waited: boolean,
): string {
  const { domain, ingressIp } = cluster.settings;
  const flags = (['kubeconfig', 'context'] as const).map((key) =>
    target[key] ? ` --${key} ${target[key]}` : '',
  );
  return [
    `The cluster ${cluster.name} is ${waited ? 'ready' : 'in the hands of Flux'}.`,
    '',
    `  Git    ${repoUrl}`,
    `  Apps   https://APP.ENVIRONMENT.${domain}, at ${ingressIp}`,
    `  Keys   ${keyFolder}`,
    '',
    ...(recoveryKeyFile
      ? [
          `The recovery key is ${recoveryKeyFile}`,
          'It must also be kept elsewhere, off this machine and off the cluster: without it no backup can be',
          'restored. `pcloud keys export` prints it.',
        ]
      : ['The recovery key is not on this machine. Keep it safe: without it no backup can be restored.']),
    ...(domain.endsWith('.nip.io') ? [] : [`In your DNS, point *.${domain} at ${ingressIp}.`]),
    `Next: pcloud env create home${flags.join('')}`,
  ].join('\n');
}
