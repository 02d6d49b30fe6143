import type { Command } from 'commander';
import { withExamples, withTarget, type TargetOptions } from '../options.ts';
import { printResult } from '../output.ts';
import { runJob } from '../run-job.ts';

export function envExportCommand(env: Command): void {
  const command = env
    .command('export <env>')
    .summary('print an environment as a file for `apply`')
    .description('print an environment and its apps as a file for `apply`, without secrets');
  withExamples(command, 'pcloud env export home > home.yaml');
  withTarget(command).action(async (name: string, flags: TargetOptions) => {
    const { exportEnvironment } = await import('../../workflows/apply/export.ts');
    printResult(await runJob(flags, (job) => exportEnvironment(job, name)));
  });
}
