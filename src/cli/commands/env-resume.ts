import type { Command } from 'commander';
import { withChange, withExamples, type ChangeOptions } from '../options.ts';
import { printOutcome } from '../output.ts';
import { runJob } from '../run-job.ts';

export function envResumeCommand(env: Command): void {
  const command = env.command('resume <env>').description('start the apps of a suspended environment again');
  withChange(withExamples(command, 'pcloud env resume home')).action(
    async (name: string, flags: ChangeOptions) => {
      const { resumeEnvironment } = await import('../../workflows/environments/suspend.ts');
      printOutcome(
        await runJob(flags, (job) => resumeEnvironment(job, name)),
        () => `The environment ${name} is ${flags.wait ? 'running' : 'resumed in git'}.`,
      );
    },
  );
}
