import type { Command } from 'commander';
import { withExamples, withTarget, type TargetOptions } from '../options.ts';
import { printResult } from '../output.ts';
import { runJob } from '../run-job.ts';

export function keysExportCommand(keys: Command): void {
  const command = keys
    .command('export')
    .summary('print the recovery key')
    .description(
      "print the recovery key, which opens the platform repo's secrets and through them all others",
    );
  withExamples(command, 'pcloud keys export > recovery.agekey');
  withTarget(command).action(async (flags: TargetOptions) => {
    const { recoveryKey } = await import('../../workflows/trust.ts');
    printResult(await runJob(flags, recoveryKey));
  });
}
