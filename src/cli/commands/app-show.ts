import type { Command } from 'commander';
import { withEnv, type EnvFlag } from '../app-flags.ts';
import { withExamples, withOutput, withTarget, type ListOptions } from '../options.ts';
import { printDocument, printResult } from '../output.ts';
import { runJob } from '../run-job.ts';

export function appShowCommand(app: Command): void {
  const command = withEnv(app.command('show <app>'))
    .description("print an app's state, values, volumes and notes")
    .option('--reveal', 'print its secrets too');
  withExamples(command, 'pcloud app show vaultwarden --env home --reveal');
  withTarget(withOutput(command)).action(
    async (name: string, flags: ListOptions & EnvFlag & { reveal?: boolean }) => {
      const { showApp } = await import('../../workflows/apps/show.ts');
      const details = await runJob(flags, (job) =>
        showApp(job, { environment: flags.env, name }, flags.reveal ?? false),
      );
      if (flags.output !== 'table') return printDocument(flags.output, details);
      const { notes, volumes, ...facts } = details;
      const sizes = Object.fromEntries(volumes.map((volume) => [volume.name, volume.size]));
      const shown = Object.entries({ ...facts, volumes: sizes }).filter(
        ([, value]) => Object.keys(value ?? {}).length > 0,
      );
      await printDocument('yaml', Object.fromEntries(shown));
      if (notes) printResult(`\n${notes}`);
    },
  );
}
