import { isList, isPlainMap, own, type PlainMap } from './plain-data.ts';
import { childSchema, declaredKeyFor, typesOf, type JsonSchema, type ValuePath } from './schema.ts';
import { typedValue } from './typed-input.ts';
import { invalidAt, MAX_NESTING, requireUsableKey, tooDeep, type Input } from './user-input.ts';
import { formatPath, parsePath } from './value-path.ts';

export const SET_FLAG = '--set';

export function withAssignment(
  values: PlainMap,
  assignment: string,
  schema: JsonSchema,
  flag = SET_FLAG,
): PlainMap {
  const equals = assignment.indexOf('=');
  const typedPath = equals > 0 ? parsePath(assignment.slice(0, equals)) : undefined;
  if (!typedPath) {
    // Not echoed: it may be a secret that lost its key.
    throw invalidAt(
      flag,
      'expected KEY=VALUE',
      'Write a key as a.b or a[0].b, with \\. for a dot inside a name.',
    );
  }
  if (typedPath.length > MAX_NESTING) throw tooDeep(flag);

  const assign = (target: unknown, at: JsonSchema, path: ValuePath): unknown => {
    const step = typedPath[path.length];
    if (step === undefined)
      return typedValue(inputOf(assignment.slice(equals + 1), at, path, flag), at, path, new Map());
    if (typeof step === 'number') {
      const list = isList(target) ? target : [];
      if (step > list.length) {
        const cause = `${formatPath([...path, step])} leaves a gap in the list`;
        throw invalidAt(flag, cause, 'A list is replaced as a whole: give every item, from [0] up.');
      }
      return list.toSpliced(step, 1, assign(list[step], childSchema(at, step) ?? {}, [...path, step]));
    }
    requireUsableKey(step, flag);
    const map = isPlainMap(target) ? target : {};
    const key = declaredKeyFor(at, step);
    return { ...map, [key]: assign(own(map, key), childSchema(at, key) ?? {}, [...path, key]) };
  };
  return assign(values, schema, []) as PlainMap;
}

function inputOf(text: string, schema: JsonSchema, path: ValuePath, flag: string): Input {
  const types = typesOf(schema);
  const wantsCollection = types.includes('array') || types.includes('object');
  if (text === '' && types.join() === 'array') return inputOfJson([], 0, flag);
  const json = parseJson(text);
  if (typeof json === 'object' && (wantsCollection || !types.includes('string')))
    return inputOfJson(json, 0, flag);
  if (wantsCollection && !types.includes('string') && /^[[{]/.test(text)) {
    throw invalidAt(
      flag,
      `${formatPath(path)} is not valid JSON`,
      `Write a list as '["a","b"]', or as KEY[0]=a.`,
    );
  }
  const isLiteral = (typeof json === 'number' || typeof json === 'boolean') && String(json) === text;
  return { kind: 'scalar', place: flag, text, guess: isLiteral ? json : text };
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function inputOfJson(value: unknown, depth: number, place: string): Input {
  if (depth > MAX_NESTING) throw tooDeep(place);
  if (isList(value))
    return { kind: 'list', place, items: value.map((item) => inputOfJson(item, depth + 1, place)) };
  if (!isPlainMap(value)) return { kind: 'scalar', place, text: String(value), guess: value };
  const entries = Object.entries(value).map(([key, item]) => {
    requireUsableKey(key, place);
    return { key, place, value: inputOfJson(item, depth + 1, place) };
  });
  return { kind: 'map', place, entries };
}
