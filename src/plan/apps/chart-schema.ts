import { isList, isPlainMap, type PlainMap } from '../../formats/plain-data.ts';
import type { JsonSchema } from '../../formats/schema.ts';
import { PcloudError } from '../../model/errors.ts';
import { valueAt } from './values.ts';

/** Of a chart's `values.schema.json`, what types the user's text and marks secrets. Helm checks the rest. */
export function outlineOf(text: string): JsonSchema {
  const root = parsed(text);

  function outline(node: unknown, followed: string[]): PlainMap {
    if (!isPlainMap(node)) return {};
    const { $ref, type, properties, items, additionalProperties } = node;
    const isLocal = typeof $ref === 'string' && $ref.startsWith('#/') && !followed.includes($ref);
    const inner = (child: unknown): PlainMap => outline(child, followed);
    return {
      ...(isLocal && outline(valueAt(root, $ref.split('/').slice(1)), [...followed, $ref])),
      ...((typeof type === 'string' || isList(type)) && { type }),
      ...((node.writeOnly === true || node.format === 'password') && { writeOnly: true }),
      ...(isPlainMap(items) && { items: inner(items) }),
      ...(isPlainMap(additionalProperties) && { additionalProperties: inner(additionalProperties) }),
      ...(isPlainMap(properties) && {
        properties: Object.fromEntries(Object.entries(properties).map(([key, child]) => [key, inner(child)])),
      }),
    };
  }
  return { ...outline(root, []), type: 'object' };
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new PcloudError(
      'invalid-input',
      "the chart's values.schema.json is not JSON",
      'Correct the chart.',
    );
  }
}
