// A form holds only what the user chose, as config.yaml does. Defaults are shown, and never sent.
import { isList, isPlainMap, own, type PlainMap } from '../../../formats/plain-data.ts';
import type { ValuePath } from '../../../formats/schema.ts';
import { describeProblem } from '../../../formats/validation-messages.ts';
import { findProblems } from '../../../formats/validation.ts';
import type { ValueForm } from '../../../formats/value-form.ts';
import { formatPath } from '../../../formats/value-path.ts';
import { mergeValues, missingRequired, withDefaults } from '../../../formats/values.ts';

/** Stands in the form for a secret that is set. No keyboard types it. */
export const storedSecret = '\0stored';

export function initialValues({ values, secretPaths = [] }: ValueForm): PlainMap {
  const mark = (path: ValuePath): unknown =>
    path.reduceRight<unknown>((inner, step) => ({ [step]: inner }), storedSecret);
  return mergeValues(values, ...secretPaths.map(mark));
}

/** The layer that turns `before` into `after`, so that what someone else changed meanwhile stays. */
export function changesBetween(before: PlainMap, after: PlainMap): PlainMap {
  const [from, to] = [filledIn(before), filledIn(after)];
  const entries = Object.keys({ ...from, ...to }).flatMap((key): [string, unknown][] => {
    const [was, is] = [own(from, key), own(to, key)];
    if (isPlainMap(was) && isPlainMap(is)) {
      const inner = changesBetween(was, is);
      return Object.keys(inner).length > 0 ? [[key, inner]] : [];
    }
    return JSON.stringify(was) === JSON.stringify(is) ? [] : [[key, is ?? null]];
  });
  return Object.fromEntries(entries);
}

/** What is wrong, in the command line's words, by the path of the field. */
export function problemsIn({ schema, defaults }: ValueForm, values: PlainMap): Map<string, string> {
  const whole = withDefaults(mergeValues(defaults, filledIn(values)), schema);
  const wrong = findProblems(whole, schema)
    .filter(({ value, failure }) => value !== storedSecret && failure.keyword !== 'required')
    .map((problem): [string, string] => {
      const { path, cause } = describeProblem(problem);
      const field = formatPath(path);
      if (problem.failure.keyword === 'propertyNames')
        return [field, 'This is not a name that can be used here.'];
      const rule = cause.replace(`${field} `, '').replace(/^is not valid: | \(it is .*\)$/g, '');
      return [field, `${rule[0]!.toUpperCase()}${rule.slice(1)}.`];
    });
  return new Map([
    ...wrong,
    ...missingRequired(whole, schema).map((field): [string, string] => [field, 'Fill this in.']),
  ]);
}

/** A group whose fields are all blank is not set. */
function filledIn(map: PlainMap): PlainMap {
  const entries = Object.entries(map).map(([key, value]): [string, unknown] => [
    key,
    isPlainMap(value) ? filledIn(value) : value,
  ]);
  const isBlank = (value: unknown): boolean =>
    value === undefined || ((isPlainMap(value) || isList(value)) && Object.keys(value).length === 0);
  return Object.fromEntries(entries.filter(([, value]) => !isBlank(value)));
}
