import { Command, type Argument, type Option } from 'commander';
import { withChange, withOutput, withYes } from '../../../src/cli/options.ts';
import { publishedSchema, type SchemaName } from '../../../src/workflows/apply/schemas.ts';
import { listedCommands, type ListedCommand } from '../cli/commands.ts';

type Row = string[];

const sharedFlags = withOutput(withYes(withChange(new Command()))).options;

export function referencePage(): string {
  const commands = listedCommands().filter(({ isGroup }) => !isGroup);
  const settings = keysOf('config');
  const cluster = keysOf('cluster');
  const isNewTo = (known: Row[]) => (row: Row) =>
    !known.some(([key]) => key === row[0]!.replace('members[].', ''));
  return `${[
    '# Reference',
    'Generated from the commands and the schemas by `npm test -- reference --update`. ' +
      '`pcloud COMMAND --help` and `pcloud schema FILE` say the same.',
    table(['Topic', 'Commands'], [...topics(commands), ['Files', fileLinks]]),
    '## Shared flags',
    table(['Flag', 'Meaning'], sharedFlags.map(flagRow)),
    '## Commands',
    ...commands.flatMap(commandSection),
    '## Files',
    '`[]` stands for each item of a list, and `NAME` for each key of a map.',
    ...fileSection('pcloud.yaml', 'For `bootstrap` and `doctor`; see [Settings](settings.md).', settings),
    ...fileSection(
      'Cluster file',
      'For `cluster up`; see [Machines](machines.md). It takes the keys of `pcloud.yaml`, and these.',
      cluster.filter(isNewTo(settings)),
    ),
    ...fileSection(
      'Fleet file',
      'For `cluster add`; see [A fleet](fleet.md#a-fleet-file). A member takes most keys of a cluster file, and these.',
      keysOf('fleet').filter((row) => !row[0]!.startsWith('`defaults.') && isNewTo(cluster)(row)),
    ),
    ...fileSection(
      'Environment file',
      "For `apply` and `diff`; see [Environment files](apply.md). `pcloud app catalog --show APP` lists an app's values.",
      keysOf('environment'),
    ),
  ].join('\n\n')}\n`;
}

const fileLinks =
  '[pcloud.yaml](#pcloudyaml), [cluster file](#cluster-file), [fleet file](#fleet-file), [environment file](#environment-file)';

function topics(commands: ListedCommand[]): Row[] {
  const links = new Map<string, string[]>();
  for (const { path, command } of commands) {
    let top = command;
    while (top.parent!.parent) top = top.parent!;
    const topic = top.helpGroup().replace(':', '');
    links.set(topic, [...(links.get(topic) ?? []), `[${path}](#${path.replaceAll(' ', '-')})`]);
  }
  return [...links].map(([topic, list]) => [topic, list.join(', ')]);
}

function commandSection({ path, command, examples }: ListedCommand): string[] {
  const isShared = ({ flags, description }: Option) =>
    sharedFlags.some((shared) => shared.flags === flags && shared.description === description);
  const shared = command.options.filter(isShared).map(({ long }) => `\`${long}\``);
  const rows = [
    ...command.registeredArguments.filter(({ description }) => description).map(argumentRow),
    ...command.options.filter((option) => !isShared(option) && !option.hidden).map(flagRow),
  ];
  return [
    `### ${path}`,
    `\`pcloud ${path} ${command.usage()}\``,
    sentence(command.description()),
    ...(rows.length > 0 ? [table(['Takes', 'Meaning'], rows)] : []),
    ...(shared.length > 0 ? [`Shared flags: ${shared.join(', ')}.`] : []),
    ['```sh', ...examples, '```'].join('\n'),
  ];
}

const help = new Command().createHelp();
const sentence = (text: string) => text[0]!.toUpperCase() + text.slice(1).replace(/\.?$/, '.');
const argumentRow = (argument: Argument): Row => [
  `\`${argument.name()}\``,
  help.argumentDescription(argument),
];
const flagRow = (option: Option): Row => [
  `\`${option.flags}\``,
  help.optionDescription(option) + (option.mandatory ? ' (required)' : ''),
];

function fileSection(title: string, introduction: string, keys: Row[]): string[] {
  return [`### ${title}`, introduction, table(['Key', 'Type', 'Meaning'], keys)];
}

function keysOf(name: SchemaName): Row[] {
  const root = JSON.parse(publishedSchema(name));
  const formsOf = (schema: any): any[] =>
    schema.$ref
      ? [root.definitions[schema.$ref.split('/').at(-1)]]
      : (schema.anyOf?.flatMap(formsOf) ?? [schema]);

  function rowsUnder(schema: any, path: string): Row[] {
    return formsOf(schema).flatMap(({ items, additionalProperties, properties = {}, required = [] }) => {
      if (items) return rowsUnder(items, `${path}[]`);
      if (typeof additionalProperties === 'object') return rowsUnder(additionalProperties, `${path}.NAME`);
      return Object.entries<any>(properties).flatMap(([key, child]) => {
        const childPath = path ? `${path}.${key}` : key;
        const meaning = [required.includes(key) && 'Required.', child.description].filter(Boolean).join(' ');
        return [
          [`\`${childPath}\``, formsOf(child).map(typeOf).join(' or '), meaning],
          ...rowsUnder(child, childPath),
        ];
      });
    });
  }
  return rowsUnder(root, '');
}

function typeOf(schema: any): string {
  const choices = schema.enum ?? (schema.const && [schema.const]);
  if (choices) return choices.map((choice: string) => `\`${choice}\``).join(', ');
  const [type] = [schema.type].flat();
  return { string: 'text', object: 'map', array: 'list' }[type as string] ?? type;
}

function table(header: Row, rows: Row[]): string {
  return [header, header.map(() => '---'), ...rows]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`)
    .join('\n');
}
