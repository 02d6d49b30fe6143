import { isList, isPlainMap } from '../../formats/plain-data.ts';
import type { ValuePath } from '../../formats/schema.ts';
import { formatPath } from '../../formats/value-path.ts';
import { PcloudError } from '../../model/errors.ts';

// No process can be handed a NUL. Kustomize turns U+0085 into a space, and fails on the others.
const uncarriable = /[\0\x7f-\x9f\ufffe\uffff\p{Cs}]/u;

/** Refuses text that would not reach the pod as it was written. */
export function requireCarriable(value: unknown, path: ValuePath = []): void {
  if (isList(value)) value.forEach((item, index) => requireCarriable(item, [...path, index]));
  if (isPlainMap(value))
    for (const [key, item] of Object.entries(value)) requireCarriable(item, [...path, key]);
  if (typeof value !== 'string' || !uncarriable.test(value)) return;
  throw new PcloudError(
    'invalid-input',
    `${formatPath(path)} holds a control character that cannot reach the app unchanged`,
    'Remove it, or encode the value, for example as base64.',
  );
}
