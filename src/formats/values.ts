import { SET_FLAG, withAssignment } from './assignments.ts';
import { definedEntries, isList, isPlainMap, own, type PlainMap } from './plain-data.ts';
import { childSchema, declaredKeyFor, type JsonSchema, type ValuePath } from './schema.ts';
import { requireValid, withoutRequired } from './validation.ts';
import { formatPath, parsePath } from './value-path.ts';

export type { JsonSchema };

/** One layer of values from `--set KEY=VALUE`. Where text is wanted, even `null` is text. */
export function parseAssignments(
  assignments: readonly string[],
  schema: JsonSchema,
  flag = SET_FLAG,
): PlainMap {
  const values = assignments.reduce<PlainMap>((all, next) => withAssignment(all, next, schema, flag), {});
  checkValues(values, withoutRequired(schema), flag);
  return values;
}

/** Maps merge, anything else is replaced by the later layer, and null unsets. */
export function mergeValues(...layers: unknown[]): PlainMap {
  const merged = new Map<string, unknown>();
  for (const [key, value] of layers.filter(isPlainMap).flatMap(definedEntries)) {
    if (value === null) merged.delete(key);
    else merged.set(key, isPlainMap(value) ? mergeValues(merged.get(key), value) : value);
  }
  return Object.fromEntries(merged);
}

export function withDefaults<T>(value: T, schema: JsonSchema): T {
  const given: unknown = value ?? structuredClone(schema.default) ?? value;
  if (isList(given))
    return given.map((item, index) => withDefaults(item, childSchema(schema, index) ?? {})) as T;
  if (!isPlainMap(given)) return given as T;
  const keys = new Set([...Object.keys(given), ...Object.keys(schema.properties ?? {})]);
  const entries = [...keys].map((key): [string, unknown] => {
    const child = childSchema(schema, key) ?? {};
    const filled = withDefaults(own(given, key), child);
    return [key, filled === undefined ? impliedMap(child, schema.required?.includes(key)) : filled];
  });
  return Object.fromEntries(entries.filter(([, item]) => item !== undefined)) as T;
}

/** A map that was left out still gets its defaults, unless that would only make it incomplete. */
function impliedMap(schema: JsonSchema, isRequired = false): PlainMap | undefined {
  if (!schema.properties) return undefined;
  const map = withDefaults({}, schema);
  return isRequired || (Object.keys(map).length > 0 && missingRequired(map, schema).length === 0)
    ? map
    : undefined;
}

/** `origin` opens each message, as a file and line would. */
export function checkValues(value: unknown, schema: JsonSchema, origin: string): void {
  requireValid(value, schema, () => origin);
}

/** `path` is a list of steps, or written as for `--set`. Undefined where the schema has no such place. */
export function schemaAt(schema: JsonSchema, path: string | ValuePath): JsonSchema | undefined {
  return (typeof path === 'string' ? parsePath(path) : path)?.reduce<JsonSchema | undefined>(
    (at, step) => at && childSchema(at, typeof step === 'string' ? declaredKeyFor(at, step) : step),
    schema,
  );
}

/** The required keys that have neither a value nor a default, written as for `--set`. */
export function missingRequired(value: unknown, schema: JsonSchema): string[] {
  return missingPaths(value ?? {}, schema, []).map(formatPath);
}

function missingPaths(value: unknown, schema: JsonSchema, path: ValuePath): ValuePath[] {
  if (isList(value))
    return value.flatMap((item, index) => missingPaths(item, schema.items ?? {}, [...path, index]));
  if (!isPlainMap(value)) return [];
  return [...new Set([...(schema.required ?? []), ...Object.keys(value)])].flatMap((key) => {
    const child = childSchema(schema, key) ?? {};
    const item = own(value, key) ?? child.default;
    if (item !== undefined) return missingPaths(item, child, [...path, key]);
    if (!schema.required?.includes(key)) return [];
    return child.properties ? missingPaths({}, child, [...path, key]) : [[...path, key]];
  });
}
