import type { Command } from 'commander';
import { createProgram } from '../../../src/cli/program.ts';

export interface ListedCommand {
  /** Without `pcloud`, such as `env access add`. */
  path: string;
  command: Command;
  /** As a terminal of 80 columns shows it. */
  help: string;
  examples: string[];
  isGroup: boolean;
}

/** Every command that the help lists, in its order, each group ahead of its members. */
export function listedCommands(parent = createProgram(), words: string[] = []): ListedCommand[] {
  return parent
    .createHelp()
    .visibleCommands(parent)
    .filter((command) => parent.commands.includes(command))
    .flatMap((command) => {
      const path = [...words, command.name()];
      const help = helpOf(command);
      const examples = /^Examples:\n((?: {2}.*\n)+)/m.exec(help)?.[1]!.trim().split('\n  ') ?? [];
      const isGroup = command.commands.length > 0;
      return [{ path: path.join(' '), command, help, examples, isGroup }, ...listedCommands(command, path)];
    });
}

export function helpOf(command: Command): string {
  let help = '';
  command.configureOutput({
    writeOut: (text) => (help += text),
    getOutHelpWidth: () => 80,
    getOutHasColors: () => false,
  });
  command.outputHelp();
  return help;
}

/** The path of the command that a line of shell ends up in, without running it. Rejects if the line is mistyped. */
export async function commandRunBy(line: string): Promise<string> {
  const words = /.*\bpcloud ([^|<>)#]+)/.exec(line.replace(/ #.*/, ''))![1]!.trim().split(/ +/);
  const path: string[] = [];
  const reached = new Error('reached');
  const program = createProgram().hook('preAction', (_, action) => {
    for (let command = action; command.parent; command = command.parent) path.unshift(command.name());
    throw reached;
  });
  await program.parseAsync(words, { from: 'user' }).catch((error) => {
    if (error !== reached) throw error;
  });
  return path.join(' ');
}
