import { Argument, type Command } from 'commander';
import { withExamples } from '../options.ts';
import { printResult } from '../output.ts';

// Each script asks pcloud for the words, so it never goes stale. With none to offer, the shell completes files.
const scripts = {
  bash: `_pcloud() {
  local IFS=$'\\n'
  COMPREPLY=($(pcloud __complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null))
}
complete -o default -F _pcloud pcloud`,
  zsh: `#compdef pcloud
_pcloud() {
  local -a found=(\${(f)"$(pcloud __complete -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then compadd -a found; else _files; fi
}
if [[ $funcstack[1] == _pcloud ]]; then _pcloud; else compdef _pcloud pcloud; fi`,
  fish: `function __pcloud_complete
  set -l word (commandline -ct)
  set -l found (pcloud __complete -- (commandline -opc)[2..] "$word" 2>/dev/null)
  if set -q found[1]; printf '%s\\n' $found; else; __fish_complete_path "$word"; end
end
complete -c pcloud -f -a '(__pcloud_complete)'`,
};

export function completionCommand(program: Command): void {
  const command = program
    .command('completion')
    .description('print the script that lets a shell complete commands and flags')
    .addArgument(new Argument('<shell>', 'which shell').choices(Object.keys(scripts)))
    .action((shell: keyof typeof scripts) => printResult(scripts[shell]));
  withExamples(
    command,
    'source <(pcloud completion bash)',
    'source <(pcloud completion zsh)',
    'pcloud completion fish | source',
  );

  program.command('__complete [words...]', { hidden: true }).action((words: string[]) => {
    const found = candidates(program, words.slice(0, -1), words.at(-1) ?? '');
    if (found.length > 0) printResult(found.join('\n'));
  });
}

function candidates(program: Command, before: string[], typed: string): string[] {
  const command = before.reduce((at, word) => at.commands.find((sub) => sub.name() === word) ?? at, program);
  const help = command.createHelp();
  const options = help.visibleOptions(command);
  // Bash makes a word of the = in --output=json.
  const previous = before.findLast((word) => word !== '=');
  const flag = options.find(
    ({ long, short, required }) => required && previous !== undefined && [long, short].includes(previous),
  );
  const words = flag
    ? (flag.argChoices ?? [])
    : typed.startsWith('-')
      ? options.flatMap(({ long }) => long ?? [])
      : [
          ...help.visibleCommands(command).map((sub) => sub.name()),
          ...command.registeredArguments.flatMap(({ argChoices = [] }) => argChoices),
        ];
  return words.filter((word) => word.startsWith(typed));
}
