import type { Argument, Command, Option } from 'commander';
import { knownNames, type Target } from './known-names.ts';

/** What the words before the cursor say. */
interface Line {
  command: Command;
  /** The values of its flags, by their attribute names. */
  flags: Target & { env?: string };
  argumentCount: number;
  /** A flag that still lacks its value. */
  open?: Option;
}

/** The words that may follow `before` and start with `typed`. */
export async function candidates(program: Command, before: string[], typed: string): Promise<string[]> {
  const line = readLine(program, before);
  const { command, open, argumentCount } = line;
  const help = command.createHelp();
  const argument: Argument | undefined = command.registeredArguments[argumentCount];
  const words = open
    ? await valuesOf(open, line)
    : typed.startsWith('-')
      ? help.visibleOptions(command).flatMap(({ long }) => long ?? [])
      : [...help.visibleCommands(command).map((sub) => sub.name()), ...(await valuesOf(argument, line))];
  return words.filter((word) => word.startsWith(typed));
}

function readLine(program: Command, words: string[]): Line {
  const line: Line = { command: program, flags: {}, argumentCount: 0 };
  // Bash makes a word of the = in --output=json, and the other shells do not.
  const split = words.flatMap((word) => /^(--[^=]+)=(.*)/s.exec(word)?.slice(1) ?? word);
  for (const word of split.filter((each) => each !== '=')) {
    const sub = line.command.commands.find((each) => each.name() === word);
    if (line.open) {
      Object.assign(line.flags, { [line.open.attributeName()]: word });
      line.open = undefined;
    } else if (word.startsWith('-')) {
      line.open = line.command.options.find(
        ({ long, short, required }) => required && [long, short].includes(word),
      );
    } else if (sub) line.command = sub;
    else line.argumentCount++;
  }
  return line;
}

/** A flag's or an argument's name says which names it takes. */
async function valuesOf(slot: Argument | Option | undefined, { flags }: Line): Promise<string[]> {
  switch (slot?.name()) {
    case 'env':
      return Object.keys(await knownNames(flags));
    case 'app': {
      const apps = Object.entries(await knownNames(flags));
      return [...new Set(apps.flatMap(([env, names]) => ((flags.env ?? env) === env ? names : [])))];
    }
    case 'catalog-app':
      return (await import('../../store/templates.ts')).templates.list('apps');
    default:
      return slot?.argChoices ?? [];
  }
}
