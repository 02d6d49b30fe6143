import { isList, isPlainMap } from '../../formats/plain-data.ts';
import type { ValuePath } from '../../formats/schema.ts';
import { UNBUILDABLE } from '../../formats/typed-input.ts';
import { formatPath } from '../../formats/value-path.ts';
import { PcloudError } from '../../model/errors.ts';

/** Refuses text that would not reach the pod as it was written. */
export function requireCarriable(value: unknown, path: ValuePath = []): void {
  if (isList(value)) value.forEach((item, index) => requireCarriable(item, [...path, index]));
  if (isPlainMap(value))
    for (const [key, item] of Object.entries(value)) requireCarriable(item, [...path, key]);
  if (typeof value !== 'string' || !(value.includes('\0') || UNBUILDABLE.test(value))) return;
  throw new PcloudError(
    'invalid-input',
    `${formatPath(path)} holds a control character that cannot reach the app unchanged`,
    'Remove it, or encode the value, for example as base64.',
  );
}
