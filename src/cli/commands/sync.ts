import type { Command } from 'commander';
import { withExamples, withOutput, withTarget, type ChangeOptions, type ListOptions } from '../options.ts';
import { printDocument, printNote, printResult } from '../output.ts';
import { runJob } from '../run-job.ts';
import { printStatus } from './status.ts';

export function syncCommand(program: Command): void {
  const command = program
    .command('sync')
    .summary('make Flux look at git now, and retry what has stalled')
    .description('make Flux look at git now, retry what has stalled, wait, and print the status')
    .option('-e, --env <name>', 'only this environment')
    .option('--dry-run', 'list what Flux would be asked to look at, and ask nothing')
    .option('--no-wait', 'return once Flux has been asked');
  withExamples(command, 'pcloud sync', 'pcloud sync --env home');
  command.addHelpText('after', '\nIt exits with 1 if anything is unhealthy at the end.');
  withTarget(withOutput(command)).action(async (flags: ChangeOptions & ListOptions & { env?: string }) => {
    const { sync } = await import('../../workflows/status/sync.ts');
    const { asked, report } = await runJob(flags, (job) => sync(job, { environment: flags.env }));
    if (report) return printStatus(flags, report);
    if (flags.output !== 'table') await printDocument(flags.output, { asked });
    else printResult(flags.dryRun ? asked.join('\n') : `Flux was asked to look at ${asked.length} objects.`);
    if (flags.dryRun) printNote('Dry run against the live cluster: Flux was asked nothing.');
  });
}
