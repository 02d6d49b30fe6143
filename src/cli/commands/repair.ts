import { Option, type Command } from 'commander';
import { repeated, withExamples, withTarget, withYes, type ChangeOptions } from '../options.ts';
import { printOutcome } from '../output.ts';
import { runJob } from '../run-job.ts';

type Flags = Partial<ChangeOptions> & { unset?: string[]; undo?: boolean; backup?: string };

const timeout = '30m';

export function repairCommand(program: Command): void {
  const command = program
    .command('repair [key=value...]')
    .summary('fix the platform while git is down, then commit the fix')
    .description(
      'Applies MetalLB, Longhorn, soft-serve and Flux directly, as the newest commit that it can find describes ' +
        'them, with any settings given here. Once git is back, it commits what differs and hands them back to ' +
        'Flux.\n\nKeys: addressPool, gitSourceRanges, volumeDefaultReplicaCount, and chartValues.COMPONENT.KEY ' +
        'for metallb, longhorn and soft-serve',
    )
    .option('--unset <key>', 'return a setting to its default; may be repeated', repeated)
    .option('--undo', 'go back to before the last commit that changed these parts')
    .addOption(new Option('--backup <file>', 'take them from this backup of the cluster').conflicts('undo'))
    .option('--dry-run', 'print the steps and how the values change, and change nothing');
  withExamples(
    command,
    'pcloud repair',
    'pcloud repair --undo',
    'pcloud repair --unset chartValues.longhorn',
  );
  withTarget(withYes(command), timeout).action(async (assignments: string[], flags: Flags) => {
    const { repair } = await import('../../workflows/repair/repair.ts');
    const { unset = [], undo, backup } = flags;
    printOutcome(
      await runJob({ timeout, wait: true, ...flags }, (job) =>
        repair(job, { assignments, unset, undo, backup }),
      ),
      (committed) =>
        `The platform is repaired, and Flux runs it again. ${committed ? 'The fix is committed.' : 'Git needed no change.'}`,
    );
  });
}
