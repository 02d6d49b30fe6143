import type { Command } from 'commander';
import { withChange, withExamples, type ChangeOptions } from '../options.ts';
import { printOutcome } from '../output.ts';
import { runJob } from '../run-job.ts';

export function envSuspendCommand(env: Command): void {
  const command = env
    .command('suspend <env>')
    .description('stop every app of an environment; data, secrets and addresses stay');
  withChange(withExamples(command, 'pcloud env suspend home')).action(
    async (name: string, flags: ChangeOptions) => {
      const { suspendEnvironment } = await import('../../workflows/environments/suspend.ts');
      printOutcome(
        await runJob(flags, (job) => suspendEnvironment(job, name)),
        () =>
          `The environment ${name} is suspended${flags.wait ? '' : ' in git'}. ` +
          `Start it again with \`pcloud env resume ${name}\`.`,
      );
    },
  );
}
