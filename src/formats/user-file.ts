import type { JsonSchema, ValuePath } from './schema.ts';
import { typedValue, type Places } from './typed-input.ts';
import { parseUserDocument } from './user-syntax.ts';
import { inputOf } from './user-tree.ts';
import { requireValid, withoutRequired, withoutUnset } from './validation.ts';

export { MAX_ALIASES, MAX_FILE_BYTES, MAX_NESTING, MAX_VALUES } from './user-input.ts';

/**
 * Reads a settings or values file, without filling in defaults. A `partial` file is one layer for
 * `mergeValues`: nothing is required of it, and its nulls stay, to unset what an earlier layer set.
 */
export function readUserFile(
  fileName: string,
  bytes: Uint8Array,
  schema: JsonSchema,
  { partial = false }: { partial?: boolean } = {},
): unknown {
  const input = inputOf(parseUserDocument(fileName, bytes));
  const places: Places = new Map();
  const value = input ? typedValue(input, schema, [], places) : {};
  const placeOf = (path: ValuePath): string => places.get(JSON.stringify(path)) ?? input?.place ?? fileName;
  requireValid(value, partial ? withoutRequired(schema) : schema, placeOf);
  return partial ? value : withoutUnset(value, schema);
}
