import { withAssignment } from '../../formats/assignments.ts';
import { isPlainMap, own, type PlainMap } from '../../formats/plain-data.ts';
import {
  declaredKeyFor,
  isWriteOnly,
  typesOf,
  type JsonSchema,
  type ValuePath,
} from '../../formats/schema.ts';
import { readUserFile } from '../../formats/user-file.ts';
import { formatPath, parsePath } from '../../formats/value-path.ts';
import { mergeValues, parseAssignments, schemaAt } from '../../formats/values.ts';
import { PcloudError } from '../../model/errors.ts';
import { withoutTag } from '../../model/image-tags.ts';
import { schemaOf, type AppSource } from './source.ts';
import { allValues, childrenOf, leafPaths, splitValues, valueAt, type AppValues } from './values.ts';

/** A change of values as the user gave it, in rising order of precedence. */
export interface ValueInput {
  unset?: string[];
  files?: { name: string; bytes: Uint8Array }[];
  /** Each as `KEY=VALUE`. */
  assignments?: string[];
  secrets?: { key: string; value: string }[];
}

export function withInput(source: AppSource, present: AppValues, input: ValueInput): AppValues {
  const { unset = [], files = [], assignments = [], secrets = [] } = input;
  const schema = schemaOf(source);
  if (source.origin.kind === 'kustomization' && files.length + assignments.length + secrets.length > 0) {
    throw new PcloudError(
      'invalid-input',
      'a kustomization takes no values',
      'Edit its folder, then run `pcloud app upgrade` with --from.',
    );
  }
  for (const assignment of assignments) refuseSecretPath(schema, parsePath(assignment.split('=')[0]!) ?? []);
  const assigned = parseAssignments(assignments, schema);
  for (const path of everyPath(assigned)) refuseSecretPath(schema, path);

  const marked = secrets.map(({ key }) => secretPathOf(source, key));
  const flags = secrets.reduce((values, secret) => withSecret(source, values, secret), assigned);
  const layers = [
    ...files.map(({ name, bytes }) => readUserFile(name, bytes, schema, { partial: true })),
    flags,
  ];
  const { image } = mergeValues(...layers);
  // A tag that was set earlier would win over the one that comes with the new image.
  const bringsTag =
    source.origin.kind === 'image' && typeof image === 'string' && withoutTag(image) !== image;
  const values = mergeValues(
    unset.reduce((rest, key) => without(rest, unsetPathOf(schema, rest, key)), allValues(present)),
    bringsTag && { tag: null },
    ...layers,
  );
  return splitValues(source, values, [...leafPaths(present.secret), ...marked]);
}

export function withSecret(
  source: AppSource,
  values: PlainMap,
  { key, value }: { key: string; value: string },
): PlainMap {
  return withAssignment(values, `${key}=${value}`, asText(schemaOf(source), secretPathOf(source, key)));
}

export function isSecretPath(schema: JsonSchema, path: ValuePath): boolean {
  return path.some((_, index) => isWriteOnly(schemaAt(schema, path.slice(0, index + 1))));
}

function refuseSecretPath(schema: JsonSchema, path: ValuePath): void {
  if (!isSecretPath(schema, path)) return;
  const key = formatPath(path);
  throw new PcloudError(
    'invalid-input',
    `${key} is a secret, and --set would leave it in your shell's history`,
    `Use --set-secret ${key} to be asked for it, ${key}=@FILE to read a file, or ${key}=@- for standard input.`,
  );
}

export function secretPathOf(source: AppSource, key: string): ValuePath {
  const schema = schemaOf(source);
  const path = declaredPath(schema, key, '--set-secret');
  if (source.origin.kind === 'chart' || isSecretPath(schema, path)) return path;
  throw new PcloudError(
    'invalid-input',
    `${formatPath(path)} is not a secret value of this app, so it would reach git as plain text`,
    'Use --set for a plain value, or --set-secret secretVariables.NAME for a secret variable.',
  );
}

function unsetPathOf(schema: JsonSchema, values: PlainMap, key: string): ValuePath {
  const path = declaredPath(schema, key, '--unset');
  if (path.some((step) => typeof step === 'number'))
    throw new PcloudError(
      'invalid-input',
      `--unset cannot take ${formatPath(path)} out of its list`,
      'Set the whole list.',
    );
  if (valueAt(values, path) !== undefined || schemaAt(schema, path)) return path;
  throw new PcloudError(
    'invalid-input',
    `the app has no value ${formatPath(path)}`,
    '`pcloud app show` lists its values.',
  );
}

export function declaredPath(schema: JsonSchema, key: string, flag: string): ValuePath {
  const typed = parsePath(key);
  if (!typed) throw new PcloudError('invalid-input', `${flag} needs a key`, 'Write a key as a.b or a[0].b.');
  return typed.reduce<ValuePath>(
    (path, step) => [
      ...path,
      typeof step === 'number' ? step : declaredKeyFor(schemaAt(schema, path) ?? {}, step),
    ],
    [],
  );
}

/** Where the schema names no type, a password of digits must not become a number. */
function asText(schema: JsonSchema, path: ValuePath): JsonSchema {
  if (typesOf(schemaAt(schema, path) ?? {}).length > 0) return schema;
  return path.reduceRight<JsonSchema>(
    (inner, step) => (typeof step === 'number' ? { items: inner } : { properties: { [step]: inner } }),
    { type: 'string' },
  );
}

/** A map that this leaves empty goes too. */
export function without(map: PlainMap, [key, ...rest]: ValuePath): PlainMap {
  const inner = own(map, String(key));
  if (rest.length > 0 && !isPlainMap(inner)) return map;
  const remains = rest.length > 0 ? without(inner as PlainMap, rest) : {};
  if (Object.keys(remains).length > 0) return { ...map, [String(key)]: remains };
  return Object.fromEntries(Object.entries(map).filter(([name]) => name !== key));
}

function everyPath(value: unknown, path: ValuePath = []): ValuePath[] {
  return [path, ...childrenOf(value).flatMap(([key, item]) => everyPath(item, [...path, key]))];
}
