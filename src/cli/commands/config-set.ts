import type { Command } from 'commander';
import { repeated, withChange, withDnsToken, withExamples, withYes, type ChangeOptions } from '../options.ts';
import { printOutcome } from '../output.ts';
import { runJob } from '../run-job.ts';

interface Flags extends ChangeOptions {
  unset?: string[];
  chartsDir?: string;
  dnsTokenFile?: string;
  backupCredentialsFile?: string;
}

export function configSetCommand(config: Command): void {
  const command = config
    .command('set [key=value...]')
    .summary("change the platform's settings")
    .description(
      'Changes settings in one commit, renders the apps again if they depend on them, and waits until all ' +
        'that changed is healthy. It asks first if the change reaches apps. With no arguments it applies a ' +
        'hand edit of cluster.yaml.\n\nKeys: addressPool, ingressIp, domain, volumeDefaultReplicaCount, ' +
        'certificates.mode (private-ca, letsencrypt-http, letsencrypt-gandi or letsencrypt-cloudflare), ' +
        'certificates.email, certificates.staging, certificates.portForward, backups.target ' +
        '(s3://BUCKET@REGION/PATH, nfs://HOST:/PATH or cifs://HOST/SHARE), backups.schedule, backups.keep, ' +
        'chartValues.COMPONENT.KEY',
    )
    .option('--unset <key>', 'return a setting to its default; may be repeated', repeated)
    .option(
      '--backup-credentials-file <file>',
      "YAML file with the S3 or SMB target's login; - is standard input",
    )
    .option('--charts-dir <folder>', 'take a chart that becomes needed from here instead of downloading it');
  withExamples(
    command,
    'pcloud config set backups.target=nfs://nas.lan:/backups',
    'pcloud config set domain=home.example.net',
    'pcloud config set certificates.mode=letsencrypt-gandi certificates.email=ADDRESS',
    'pcloud config set chartValues.traefik.deployment.replicas=2',
    'pcloud config set --unset chartValues.traefik',
  );
  withChange(withYes(withDnsToken(command))).action(async (assignments: string[], flags: Flags) => {
    const { setSettings } = await import('../../workflows/platform/config.ts');
    const { unset = [], chartsDir, dnsTokenFile, backupCredentialsFile } = flags;
    printOutcome(
      await runJob(flags, (job) =>
        setSettings(job, { assignments, unset, chartsDir, dnsTokenFile, backupCredentialsFile }),
      ),
      ({ changes, advice }) =>
        [
          `The settings are ${flags.wait ? 'in force' : 'in git'}.`,
          ...changes.map((line) => `  ${line}`),
          ...advice,
        ].join('\n'),
    );
  });
}
