import type { Command } from 'commander';
import type { ValueRow } from '../../plan/catalog/value-rows.ts';
import { withExamples, withOutput } from '../options.ts';
import { oneLine, printDocument, printList, printResult, type Format } from '../output.ts';

interface CatalogFlags {
  output: Format;
  show?: string;
  catalog?: string;
}

export function appCatalogCommand(app: Command): void {
  const command = app
    .command('catalog')
    .description("list or search the catalog, or show one app's values")
    .argument('[word]', 'list only the apps that match')
    .option('--show <app>', "print an app's values with their types, defaults and help")
    .option('--catalog <dir>', 'a folder of your own apps, added to the catalog');
  withExamples(command, 'pcloud app catalog password', 'pcloud app catalog --show jellyfin');
  withOutput(command).action(async (word: string | undefined, { output, show, catalog }: CatalogFlags) => {
    const { describeApp, findApps } = await import('../../workflows/catalog.ts');
    if (show === undefined) {
      const whenEmpty = 'No app matches. `pcloud app install` also takes --image, --chart or --from.';
      return printList(output, findApps(word ?? '', catalog), ['name', 'description'], whenEmpty);
    }
    if (word !== undefined) command.error('error: give a word to search for or --show, not both');
    const details = describeApp(show, catalog);
    if (output !== 'table') return printDocument(output, details);
    const heading = [`${details.name}: ${details.description}`, details.homepage, details.image];
    printResult(`${heading.flatMap((line) => (line ? oneLine(line) : [])).join('\n')}\n\n`);
    await printList(output, details.values.map(tableRow), ['value', 'type', 'default', 'help'], '');
  });
}

function tableRow(row: ValueRow): Record<'value' | 'type' | 'default' | 'help', string | undefined> {
  const marks = [row.required && 'Required.', row.secret && 'Secret.', row.fixed && 'Can never change.'];
  return {
    value: row.name,
    type: row.type,
    default: typeof row.default === 'string' ? row.default : JSON.stringify(row.default),
    help: [row.description, ...marks].filter(Boolean).join(' '),
  };
}
