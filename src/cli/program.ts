import { Command, CommanderError } from 'commander';
import packageJson from '../../package.json' with { type: 'json' };
import { appCatalogCommand } from './commands/app-catalog.ts';
import { bootstrapCommand } from './commands/bootstrap.ts';
import { caCommand } from './commands/ca.ts';
import { cloneCommand } from './commands/clone.ts';
import { envCreateCommand } from './commands/env-create.ts';
import { envListCommand } from './commands/env-list.ts';
import { keysExportCommand } from './commands/keys-export.ts';
import { reportFailure } from './failure.ts';

const exitCodes = `
Exit codes:
  0    success, also when nothing needed to change
  1    failure; for diff, a difference
  2    a mistyped command line; for diff, a failure
  130  stopped with Ctrl-C; run the command again to carry on`;

/** Returns the exit code. Command files import their workflow only when they run, which keeps start-up short. */
export async function runProgram(argv: string[]): Promise<number> {
  const program = new Command('pcloud')
    .description(packageJson.description)
    .version(packageJson.version)
    .addHelpText('after', exitCodes)
    .exitOverride();

  bootstrapCommand(program);

  const env = program.command('env').description('manage environments, each a tenant with its own repo');
  envCreateCommand(env);
  envListCommand(env);

  const app = program.command('app').description("manage an environment's apps");
  appCatalogCommand(app);

  cloneCommand(program);
  caCommand(program);
  keysExportCommand(program.command('keys').description("manage the cluster's keys"));

  // A reader such as `head` may close the pipe early.
  process.stdout.on('error', () => {});
  try {
    await program.parseAsync(argv);
    return Number(process.exitCode ?? 0);
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
    return reportFailure(error, argv.includes('--verbose'));
  }
}
