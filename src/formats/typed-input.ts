// The schema, not YAML's guess, decides what type a user's text has.
import { childSchema, declaredKeyFor, typesOf, type JsonSchema, type ValuePath } from './schema.ts';
import { invalidAt, MAX_NESTING, tooDeep, type Input, type InputEntry } from './user-input.ts';
import { isValid } from './validation.ts';
import { formatPath } from './value-path.ts';

const DECIMAL = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i;
/** However these are escaped, kustomize refuses them, or turns U+0085 into a space. */
export const UNBUILDABLE = /[\x7f-\x9f\ufffe\uffff\p{Cs}]/u;

/** Where each value was written, by the JSON of its path. */
export type Places = Map<string, string>;

/** A value that fits no type is returned as it came, for validation to name. */
export function typedValue(input: Input, schema: JsonSchema, path: ValuePath, places: Places): unknown {
  if (path.length > MAX_NESTING) throw tooDeep(input.place);
  const types = typesOf(schema);
  const listOf = (items: Input[]): unknown[] =>
    items.map((item, index) => {
      places.set(JSON.stringify([...path, index]), item.place);
      return typedValue(item, childSchema(schema, index) ?? {}, [...path, index], places);
    });
  if (input.kind === 'list') return listOf(input.items);
  if (input.kind === 'map') {
    const isLone = types.includes('array') && !types.includes('object');
    return isLone ? listOf([input]) : typedMap(input.entries, schema, path, places);
  }
  const { text, guess } = input;
  if (guess === null) return null;
  if (UNBUILDABLE.test(text)) {
    const cause = `${formatPath(path)} holds an invisible control character that kustomize cannot carry`;
    throw invalidAt(input.place, cause, 'Type the value again instead of pasting it.');
  }
  if (types.length === 0) return isFreeText(text, guess, path) ? text : guess;
  const readings = readingsOf(text, guess, types);
  if (readings.length > 1) return readings.find((reading) => isValid(reading, schema)) ?? readings[0];
  return readings[0] ?? (types.includes('array') ? listOf([input]) : text);
}

function typedMap(entries: InputEntry[], schema: JsonSchema, path: ValuePath, places: Places): unknown {
  return Object.fromEntries(
    entries.map(({ key: typed, place, value }) => {
      const key = declaredKeyFor(schema, typed);
      const at = [...path, key];
      const first = places.get(JSON.stringify(at));
      if (first)
        throw invalidAt(
          place,
          `duplicate key ${formatPath(at)}, first set at ${first}`,
          'Keep one of the two.',
        );
      places.set(JSON.stringify(at), place);
      return [key, typedValue(value, childSchema(schema, key) ?? {}, at, places)];
    }),
  );
}

/** With no schema, 1.10 and 0644 stay as typed, and so does a tag, which Helm would print as 2.0240101e+07. */
function isFreeText(text: string, guess: unknown, path: ValuePath): boolean {
  if (!isExact(guess)) return true;
  return typeof guess === 'number' && (String(guess) !== text || /(^t|T)ag$/.test(String(path.at(-1))));
}

/** Where text is allowed too, another type comes first only if it loses nothing of what was typed. */
function readingsOf(text: string, guess: unknown, types: string[]): unknown[] {
  const others: unknown[] = [];
  const number = typeof guess === 'number' ? guess : DECIMAL.test(text) ? Number(text) : NaN;
  if ((types.includes('number') || types.includes('integer')) && isExact(number)) others.push(number);
  if (types.includes('boolean') && /^(true|yes|y|on)$/i.test(text)) others.push(true);
  if (types.includes('boolean') && /^(false|no|n|off)$/i.test(text)) others.push(false);
  if (!types.includes('string')) return others;
  return typeof guess !== 'string' && String(guess) === text ? [...others, text] : [text, ...others];
}

function isExact(value: unknown): boolean {
  return typeof value === 'number' ? Math.abs(value) <= Number.MAX_SAFE_INTEGER : typeof value !== 'object';
}
