import type { Command } from 'commander';
import { describeRecords } from '../dns-records.ts';
import { repeated, withExamples, withTarget, type TargetOptions } from '../options.ts';
import { printResult } from '../output.ts';
import { runJob } from '../run-job.ts';

interface Flags extends TargetOptions {
  file: string;
  set?: string[];
  dryRun?: boolean;
}

const defaultFile = 'pcloud.yaml';

export function initCommand(parent: Command): void {
  const command = parent
    .command('init')
    .summary('look at a cluster and write its pcloud.yaml')
    .description(
      'Finds the parts that the cluster already has and free addresses on its network, asks for what it cannot ' +
        'work out, and writes a commented settings file. Without a terminal it needs only --address-pool. It ' +
        'changes nothing in the cluster.',
    )
    .option('-f, --file <file>', 'the file to write', defaultFile)
    .option(
      '--address-pool <ranges>',
      "free addresses on the nodes' network: FIRST-LAST or CIDR, comma-separated",
    )
    .option('--domain <domain>', 'apps answer at APP.ENVIRONMENT.DOMAIN (default: a nip.io name)')
    .option('--set <key=value>', 'any other setting of the file; may be repeated', repeated)
    .option('--dry-run', 'print the file instead of writing it')
    .option('-y, --yes', 'replace the file if it exists');
  withExamples(
    command,
    'pcloud init',
    'pcloud init --address-pool 192.168.1.240-192.168.1.250 --domain home.example.net --set storageDir=/data',
  );
  withTarget(command).action(async (flags: Flags) => {
    const [{ inputInFlags }, { init }] = await Promise.all([
      import('../bootstrap-input.ts'),
      import('../../workflows/init/init.ts'),
    ]);
    const { file } = flags;
    const given = inputInFlags(flags, flags.set);
    const { kubeconfig, context } = given;
    const { text, dnsRecords } = await runJob({ ...flags, kubeconfig, context }, (job) =>
      init(job, file, given),
    );
    if (flags.dryRun) return printResult(text);
    const named = file === defaultFile ? '' : ` -f ${file}`;
    const next = `Next: pcloud doctor${named}, then pcloud bootstrap${named}`;
    printResult([`Wrote ${file}.`, ...describeRecords(dnsRecords), '', next].join('\n'));
  });
}
