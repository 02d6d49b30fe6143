import type { Command } from 'commander';
import type { FileFlags } from '../environment-file.ts';
import { withExamples, withTarget, type TargetOptions } from '../options.ts';
import { printNote, printResult } from '../output.ts';
import { runJob } from '../run-job.ts';

export function diffCommand(program: Command): void {
  const command = program
    .command('diff')
    .summary('show what `apply` would change')
    .description('show what `apply` would change; exits 0 for nothing, 1 for something, 2 on failure')
    .requiredOption('-f, --file <file>', 'an environment file, or - for stdin')
    .option('--prune', 'count the apps and settings that the file leaves out');
  withExamples(command, 'pcloud diff -f home.yaml', 'pcloud env export home | pcloud diff -f -');
  withTarget(command).action(async (flags: TargetOptions & FileFlags) => {
    process.exitCode = 2;
    const { describeLeftOut, readWish } = await import('../environment-file.ts');
    const { applyFile } = await import('../../workflows/apply/apply.ts');
    const { changed, result, preview } = await runJob({ ...flags, dryRun: true }, async (job) =>
      applyFile(job, await readWish(job, flags)),
    );
    // With equal values, the files rendered from them can still be behind.
    if (changed) printResult(result.difference || preview!);
    if (!flags.quiet) describeLeftOut(result).forEach((line) => printNote(line));
    process.exitCode = changed ? 1 : 0;
  });
}
