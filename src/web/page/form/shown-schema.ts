import { isPlainMap, own } from '../../../formats/plain-data.ts';
import { isWriteOnly, type JsonSchema } from '../../../formats/schema.ts';
import type { ValueForm } from '../../../formats/value-form.ts';

export interface ShownSchema extends JsonSchema {
  /** The default, under a name that keeps the form library from filling it in. */
  fallback?: unknown;
  readOnly?: boolean;
  /** Off, so that a set of choices is a list like any other. */
  uniqueItems?: false;
}

const acronyms = /\b(cpu|dns|id|ip|oidc|smtp|tls|url)(?=s?\b)/g;

export function shownSchema({ schema, defaults, fixedValues = [] }: ValueForm): ShownSchema {
  function show(
    { default: declared, ...node }: JsonSchema,
    present: unknown,
    inSecret: boolean,
  ): ShownSchema {
    const { properties, additionalProperties: other, items } = node;
    const writeOnly = inSecret || isWriteOnly(node);
    const shownProperty = ([key, child]: [string, JsonSchema]): [string, ShownSchema] => [
      key,
      {
        title: titleOf(key),
        ...show(child, isPlainMap(present) ? own(present, key) : undefined, writeOnly),
        readOnly: properties === schema.properties && fixedValues.includes(key),
      },
    ];
    return {
      ...node,
      writeOnly,
      uniqueItems: false,
      fallback: present ?? declared,
      ...(properties && { properties: Object.fromEntries(Object.entries(properties).map(shownProperty)) }),
      ...(isPlainMap(other) && { additionalProperties: show(other, undefined, writeOnly) }),
      ...(isPlainMap(items) && { items: show(items, undefined, writeOnly) }),
    };
  }
  return show(schema, defaults, false);
}

function titleOf(key: string): string {
  const words = key.replace(/(?<=[a-z0-9])(?=[A-Z])/g, ' ').toLowerCase();
  return words.replace(acronyms, (word) => word.toUpperCase()).replace(/^./, (first) => first.toUpperCase());
}
