import { isPlainMap } from '../../formats/plain-data.ts';
import { choicesOf, typesOf, type JsonSchema } from '../../formats/schema.ts';
import type { CatalogEntry } from './entry.ts';

/** One value that a user can set. */
export interface ValueRow {
  /** As for `--set`. NAME stands for a key of the user's choice. */
  name: string;
  type: string;
  default?: unknown;
  description?: string;
  /** Whether the app cannot be installed without it. */
  required: boolean;
  secret: boolean;
  fixed: boolean;
}

export function valueRows({ schema, fixedValues }: CatalogEntry): ValueRow[] {
  const rowsOf = (node: JsonSchema, path: string[], required: boolean, secret: boolean): ValueRow[] => {
    const { properties, additionalProperties: other } = node;
    const children = Object.entries<JsonSchema>({ ...properties, ...(isPlainMap(other) && { NAME: other }) });
    if (children.length > 0) {
      return children.flatMap(([key, child]) =>
        rowsOf(
          child,
          [...path, key],
          required && !!node.required?.includes(key),
          secret || !!child.writeOnly,
        ),
      );
    }
    return [
      {
        name: path.join('.'),
        type: typeName(node),
        default: node.default,
        description: node.description,
        required: required && node.default === undefined,
        secret,
        fixed: fixedValues.includes(path[0] ?? ''),
      },
    ];
  };
  return rowsOf(schema, [], true, false);
}

function typeName(schema: JsonSchema): string {
  if (schema.items) return `${typeName(schema.items)}[]`;
  const choices = choicesOf(schema);
  return (choices.length > 0 ? choices : typesOf(schema)).join('|') || 'any';
}
