import { once } from 'node:events';
import { InvalidArgumentError, type Command } from 'commander';
import { withExamples, withTarget, type TargetOptions } from '../options.ts';
import { printResult } from '../output.ts';
import { runJob } from '../run-job.ts';

interface UiFlags extends TargetOptions {
  port?: number;
  open: boolean;
  catalog?: string;
}

const servingTime = '24h';

export function uiCommand(parent: Command): void {
  const command = parent
    .command('ui')
    .summary('manage environments and apps in the browser')
    .description(
      'Serves the web app manager to this machine only, behind a token that is new each time, until Ctrl-C.',
    )
    .option('--port <number>', 'listen on this port of 127.0.0.1 (default: a free one)', portOf)
    .option('--no-open', 'do not open a browser')
    .option('--catalog <dir>', 'a folder of your own catalog apps');
  withExamples(command, 'pcloud ui', 'pcloud ui --port 8600 --no-open');
  withTarget(command, servingTime).action(async (flags: UiFlags) => {
    const { servePage } = await import('../../web/server.ts');
    const { writeLauncher } = await import('../../web/launcher.ts');
    await runJob({ ...flags, timeout: flags.timeout ?? servingTime }, async (job) => {
      const { context, address, link } = await servePage(job, { ...flags, port: flags.port ?? 0 });
      const launcher = await writeLauncher(job, link);
      job.note(`Serving the cluster of the context ${context} at ${address} until Ctrl-C. Open:`);
      // What is not a terminal may be a log.
      printResult(process.stdout.isTTY ? link : launcher);
      if (flags.open) {
        const { default: open } = await import('open');
        await open(launcher).catch(() => job.note('No browser could be started from here.'));
      }
      if (!job.signal.aborted) await once(job.signal, 'abort');
      job.note('Stopped serving.');
    });
  });
}

function portOf(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65535) return Number(text);
  throw new InvalidArgumentError('Give a port up to 65535.');
}
