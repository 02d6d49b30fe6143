import type { Command } from 'commander';
import { withEnv, type EnvFlag } from '../app-flags.ts';
import { withExamples, withOutput, withTarget, type ListOptions } from '../options.ts';
import { printList } from '../output.ts';
import { runJob } from '../run-job.ts';

export function appListCommand(app: Command): void {
  const command = app.command('list').description("list an environment's apps and how each is doing");
  withExamples(command, 'pcloud app list --env home');
  withTarget(withOutput(withEnv(command))).action(async (flags: ListOptions & EnvFlag) => {
    const { listApps } = await import('../../workflows/apps/list.ts');
    await printList(
      flags.output,
      await runJob(flags, (job) => listApps(job, flags.env)),
      ['name', 'phase', 'url', 'source', 'reason'],
      `No apps yet. Add one with \`pcloud app install APP --env ${flags.env}\`.`,
    );
  });
}
