import type { Command } from 'commander';
import { withExamples, withTarget, type TargetOptions } from '../options.ts';
import { printResult } from '../output.ts';
import { runJob } from '../run-job.ts';

export function caCommand(parent: Command): void {
  const command = parent
    .command('ca')
    .description("print the private CA's certificate, for devices to trust");
  withTarget(withExamples(command, 'pcloud ca > pcloud-ca.crt')).action(async (flags: TargetOptions) => {
    const { caCertificate } = await import('../../workflows/trust.ts');
    printResult(await runJob(flags, caCertificate));
  });
}
