import { Argument, type Command } from 'commander';
import type { SchemaName } from '../../workflows/apply/schemas.ts';
import { withExamples } from '../options.ts';
import { printResult } from '../output.ts';

export function schemaCommand(program: Command): void {
  const names: SchemaName[] = ['config', 'cluster', 'environment', 'fleet'];
  const command = program
    .command('schema')
    .summary('print the JSON Schema of a file that you write')
    .description('print the JSON Schema of a kind of file that you write, for an editor')
    .addArgument(new Argument('<file>', 'which kind of file').choices(names));
  withExamples(command, 'pcloud schema environment > environment.schema.json').action(
    async (name: SchemaName) => {
      const { publishedSchema } = await import('../../workflows/apply/schemas.ts');
      printResult(publishedSchema(name));
    },
  );
}
