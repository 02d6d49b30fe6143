import { parsePath } from '../../formats/value-path.ts';
import { missingRequired, schemaAt } from '../../formats/values.ts';
import { schemaOf, type AppSource } from '../../plan/apps/source.ts';
import { isSecretPath, withInput, type ValueInput } from '../../plan/apps/value-input.ts';
import { allValues, type AppValues } from '../../plan/apps/values.ts';
import type { Job } from '../job.ts';

export type Completer = (source: AppSource, values: AppValues) => Promise<AppValues>;

/** On a terminal, asks for each required value that is missing: once, however often the change is planned. */
export function askingForMissing({ ask }: Job): Completer {
  const answers = new Map<string, string>();
  return async (source, values) => {
    if (!ask) return values;
    const schema = schemaOf(source);
    const input: Required<Pick<ValueInput, 'assignments' | 'secrets'>> = { assignments: [], secrets: [] };
    for (const key of missingRequired(allValues(values), schema)) {
      const secret = isSecretPath(schema, parsePath(key) ?? []);
      const help = schemaAt(schema, key)?.description;
      const value =
        answers.get(key) ??
        (await ask(help ? `${key} (${help.replace(/\.$/, '')}):` : `${key}:`, { secret }));
      answers.set(key, value);
      if (secret) input.secrets.push({ key, value });
      else input.assignments.push(`${key}=${value}`);
    }
    return withInput(source, values, input);
  };
}
