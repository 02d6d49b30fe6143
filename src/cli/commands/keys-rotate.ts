import { Argument, type Command } from 'commander';
import { keyKinds, type RotatedKind } from '../../model/keys.ts';
import { withExamples, withTarget, withYes, type ChangeOptions } from '../options.ts';
import { printOutcome } from '../output.ts';
import { ask, canAsk } from '../prompts.ts';
import { runJob } from '../run-job.ts';

type Flags = ChangeOptions & { all?: boolean; sshKey?: string; cluster?: string };

const kindsHelp = `
Kinds:
  deploy    the keys with which Flux reads each repo
  admin     your own SSH key
  host      the git server's key; restarts that server
  age       the age keys of Flux, of each environment, and your own
  recovery  the recovery key, and with it the age keys
  secrets   the apps' generated passwords and tokens that no data depends on; not part of --all`;

export function keysRotateCommand(keys: Command): void {
  const command = keys
    .command('rotate')
    .description('replace keys: each new one is tried before the old one is revoked')
    .addArgument(new Argument('[kinds...]', 'what to replace').choices([...keyKinds, 'secrets']))
    .option('--all', 'replace every kind of key')
    .option('--ssh-key <file>', 'your new private SSH key, for admin (default: make one)')
    .option('--dry-run', 'print the steps, and take none')
    .addHelpText('after', kindsHelp);
  withExamples(command, 'pcloud keys rotate deploy', 'pcloud keys rotate --all');
  withTarget(withYes(command)).action(async (named: RotatedKind[], flags: Flags) => {
    const kinds = [...(flags.all ? keyKinds : []), ...named];
    if (kinds.length === 0)
      command.error(`error: name what to replace (${keyKinds.join(', ')}, secrets), or give --all`);
    const replaced = await rotate(kinds, flags);
    if (!replaced.includes('age') || replaced.includes('secrets') || flags.dryRun || flags.yes || !canAsk())
      return;
    const answer = await ask('Replace the generated secrets now? Their apps restart. (y/N)', {
      secret: false,
    });
    if (/^y/i.test(answer)) await rotate(['secrets'], { ...flags, sshKey: undefined, yes: true });
  });
}

async function rotate(kinds: RotatedKind[], flags: Flags): Promise<RotatedKind[]> {
  const [{ rotateKeys }, { describeRotation }] = await Promise.all([
    import('../../workflows/keys/rotate.ts'),
    import('../keys-output.ts'),
  ]);
  const wish = { kinds, sshKeyFile: flags.sshKey, oneCluster: flags.cluster !== undefined };
  const outcome = await runJob(flags, (job) => rotateKeys(job, wish));
  printOutcome(outcome, describeRotation);
  return outcome.result.kinds;
}
