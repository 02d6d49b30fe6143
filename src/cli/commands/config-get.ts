import { Option, type Command } from 'commander';
import { withExamples, withTarget, type TargetOptions } from '../options.ts';
import { printDocument, printNote, printResult } from '../output.ts';
import { runJob } from '../run-job.ts';

export function configGetCommand(config: Command): void {
  const command = config
    .command('get [key]')
    .description("print the platform's settings, or one of them")
    .addOption(new Option('-o, --output <format>', 'how to print').choices(['json', 'yaml']));
  withExamples(
    command,
    'pcloud config get',
    'pcloud config get domain',
    'pcloud config get certificates -o json',
  );
  withTarget(command).action(
    async (key: string | undefined, flags: TargetOptions & { output?: 'json' | 'yaml' }) => {
      const { readSettings } = await import('../../workflows/platform/config.ts');
      const value = await runJob(flags, (job) => readSettings(job, key));
      if (flags.output) await printDocument(flags.output, value ?? null);
      else if (value === undefined) printNote(`${key} is not set.`);
      else if (typeof value === 'string') printResult(value);
      else await printDocument('yaml', value);
    },
  );
}
