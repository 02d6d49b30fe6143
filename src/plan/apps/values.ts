import { isList, isPlainMap, own, type PlainMap } from '../../formats/plain-data.ts';
import { childSchema, isWriteOnly, typesOf, type JsonSchema, type ValuePath } from '../../formats/schema.ts';
import { isValid } from '../../formats/validation.ts';
import { mergeValues, withDefaults } from '../../formats/values.ts';
import { looksSecret } from '../catalog/looks-secret.ts';
import { schemaOf, type AppSource } from './source.ts';

/** What the user has chosen, without defaults. No path is in both. */
export interface AppValues {
  /** Goes to `config.yaml`. */
  plain: PlainMap;
  secret: PlainMap;
}

export const noValues: AppValues = { plain: {}, secret: {} };

export function allValues({ plain, secret }: AppValues): PlainMap {
  return mergeValues(plain, secret);
}

/** A list is replaced as a whole, so one that holds a secret is secret as a whole. */
export function splitValues(source: AppSource, values: PlainMap, marked: ValuePath[] = []): AppValues {
  const isChart = source.origin.kind === 'chart';
  const marks = new Set(isChart ? marked.map((path) => JSON.stringify(path)) : []);
  // Few charts mark their secrets.
  const seemsSecret = (key: unknown, value: unknown): boolean => isChart && looksSecret(key, value);
  const isSecret = (value: unknown, schema: JsonSchema, path: ValuePath): boolean =>
    isWriteOnly(schema) || marks.has(JSON.stringify(path)) || seemsSecret(path.at(-1), value);
  const holdsSecret = (value: unknown, schema: JsonSchema, path: ValuePath): boolean =>
    isSecret(value, schema, path) ||
    (isPlainMap(value) && seemsSecret(value.name, value.value)) ||
    childrenOf(value).some(([key, item]) =>
      holdsSecret(item, childSchema(schema, key) ?? {}, [...path, key]),
    );

  function split(map: PlainMap, schema: JsonSchema, path: ValuePath): AppValues {
    const result: AppValues = { plain: {}, secret: {} };
    for (const [key, value] of Object.entries(map)) {
      const [child, at] = [childSchema(schema, key) ?? {}, [...path, key]];
      if (!holdsSecret(value, child, at)) result.plain[key] = value;
      else if (!isPlainMap(value) || isSecret(value, child, at) || seemsSecret(value.name, value.value))
        result.secret[key] = asSecret(value, child);
      else {
        const { plain, secret } = split(value, child, at);
        if (Object.keys(plain).length > 0) result.plain[key] = plain;
        result.secret[key] = secret;
      }
    }
    return result;
  }
  return split(values, schemaOf(source), []);
}

/** Helm would print a password of digits as 1.2345678e+07. */
function asSecret(value: unknown, schema: JsonSchema): unknown {
  return typeof value === 'number' && typesOf(schema).length === 0 ? String(value) : value;
}

/** The paths to everything in `value` that is not a map. */
export function leafPaths(value: unknown, path: ValuePath = []): ValuePath[] {
  if (!isPlainMap(value)) return [path];
  return Object.entries(value).flatMap(([key, item]) => leafPaths(item, [...path, key]));
}

export function valueAt(value: unknown, path: ValuePath): unknown {
  return path.reduce((at, step) => {
    if (typeof step === 'number') return isList(at) ? at[step] : undefined;
    return isPlainMap(at) ? own(at, step) : undefined;
  }, value);
}

export function childrenOf(value: unknown): [string | number, unknown][] {
  if (isList(value)) return [...value.entries()];
  return isPlainMap(value) ? Object.entries(value) : [];
}

export function textsIn(value: unknown): string[] {
  if (typeof value === 'string' || typeof value === 'number') return value === '' ? [] : [String(value)];
  return childrenOf(value).flatMap(([, item]) => textsIn(item));
}

/** The secret values of a removed app that still make sense beside the new values. */
export function stillUsable(source: AppSource, kept: PlainMap, values: PlainMap): PlainMap {
  const usable = Object.entries(kept).filter(([key, value]) => {
    const schema = childSchema(schemaOf(source), key);
    const merged = mergeValues({ [key]: value }, { [key]: own(values, key) })[key];
    return schema && isValid(withDefaults(merged, schema), schema);
  });
  return Object.fromEntries(usable);
}
