import type { JsonSchema, ValuePath } from './schema.ts';
import { typedValue, type Places } from './typed-input.ts';
import { parseUserDocument } from './user-syntax.ts';
import { inputOf } from './user-tree.ts';
import { requireValid, withoutRequired, withoutUnset } from './validation.ts';

/**
 * Reads a settings or values file, without filling in defaults. A `partial` file is one layer for
 * `mergeValues`: nothing is required of it, and its nulls stay, to unset what an earlier layer set.
 */
export function readUserFile(
  fileName: string,
  bytes: Uint8Array,
  schema: JsonSchema,
  options?: { partial?: boolean },
): unknown {
  return readPlacedFile(fileName, bytes, schema, options).value;
}

/** Also gives the file and line of a value, or of the nearest one around it that is written. */
export function readPlacedFile(
  fileName: string,
  bytes: Uint8Array,
  schema: JsonSchema,
  { partial = false }: { partial?: boolean } = {},
): { value: unknown; placeOf: (path: ValuePath) => string } {
  const input = inputOf(parseUserDocument(fileName, bytes));
  const places: Places = new Map();
  const value = input ? typedValue(input, schema, [], places) : {};
  const placeOf = (path: ValuePath): string =>
    path.length === 0
      ? (input?.place ?? fileName)
      : (places.get(JSON.stringify(path)) ?? placeOf(path.slice(0, -1)));
  requireValid(value, partial ? withoutRequired(schema) : schema, placeOf);
  return { value: partial ? value : withoutUnset(value, schema), placeOf };
}
