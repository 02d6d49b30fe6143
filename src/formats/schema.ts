import { isPlainMap, own } from './plain-data.ts';

/** The keywords that pcloud reads itself. The validator knows the rest. */
export interface JsonSchema {
  type?: string | readonly string[];
  properties?: Record<string, JsonSchema>;
  patternProperties?: Record<string, JsonSchema>;
  additionalProperties?: JsonSchema | boolean;
  required?: readonly string[];
  items?: JsonSchema;
  enum?: readonly unknown[];
  const?: unknown;
  anyOf?: readonly JsonSchema[];
  oneOf?: readonly JsonSchema[];
  allOf?: readonly JsonSchema[];
  default?: unknown;
  title?: string;
  description?: string;
  examples?: unknown;
  pattern?: string;
  patternErrorMessage?: string;
  format?: string;
  minimum?: number;
  maximum?: number;
  minLength?: number;
  maxLength?: number;
  minItems?: number;
  maxItems?: number;
  /** Marks a secret. */
  writeOnly?: boolean;
}

export type ValuePath = readonly (string | number)[];

/** The schema itself and all of its alternatives. */
export function branchesOf(schema: JsonSchema): JsonSchema[] {
  return [
    schema,
    ...[schema.anyOf, schema.oneOf, schema.allOf].flatMap((list) => list?.flatMap(branchesOf) ?? []),
  ];
}

export function isWriteOnly(schema: JsonSchema = {}): boolean {
  return branchesOf(schema).some((branch) => branch.writeOnly);
}

export function choicesOf(schema: JsonSchema): unknown[] {
  return branchesOf(schema).flatMap((branch) => ('const' in branch ? [branch.const] : (branch.enum ?? [])));
}

/** Empty for a free-form value. */
export function typesOf(schema: JsonSchema): string[] {
  const declared = branchesOf(schema).flatMap(
    (branch) => branch.type ?? (branch.properties ? 'object' : branch.items ? 'array' : []),
  );
  return [...new Set(declared.length > 0 ? declared : choicesOf(schema).map((choice) => typeof choice))];
}

export function declaredKeys(schema: JsonSchema): string[] {
  return branchesOf(schema).flatMap((branch) => Object.keys(branch.properties ?? {}));
}

/** `address-pool`, `address_pool` and `AddressPool` all name `addressPool`. */
export function declaredKeyFor(schema: JsonSchema, typed: string): string {
  const keys = declaredKeys(schema);
  const fold = (key: string): string => key.toLowerCase().replace(/[-_ ]/g, '');
  return keys.includes(typed) ? typed : (keys.find((key) => fold(key) === fold(typed)) ?? typed);
}

/** Undefined where the schema has no place for the key. */
export function childSchema(schema: JsonSchema, key: string | number): JsonSchema | undefined {
  const branches = branchesOf(schema);
  const children = branches.flatMap(
    (branch) => (typeof key === 'number' ? branch.items : member(branch, key)) ?? [],
  );
  if (children.length > 0) return children.length === 1 ? children[0] : { anyOf: children };
  const types = typesOf(schema);
  if (typeof key === 'number') return types.length === 0 || types.includes('array') ? {} : undefined;
  const isOpen = branches.every((branch) => branch.additionalProperties !== false);
  return isOpen && (types.length === 0 || types.includes('object')) ? {} : undefined;
}

function member(schema: JsonSchema, key: string): JsonSchema | undefined {
  const { properties, patternProperties = {}, additionalProperties } = schema;
  return (
    own(properties, key) ??
    Object.entries(patternProperties).find(([pattern]) => new RegExp(pattern, 'u').test(key))?.[1] ??
    (isPlainMap(additionalProperties) ? additionalProperties : undefined)
  );
}
