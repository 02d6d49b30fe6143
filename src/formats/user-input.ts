import { PcloudError } from '../model/errors.ts';

export const MAX_FILE_BYTES = 256 * 1024;
export const MAX_NESTING = 32;
export const MAX_ALIASES = 100;
/** Counted with aliases expanded. */
export const MAX_VALUES = 10_000;

/** What the user typed, before the schema has given it types. `place` is a file and line, or a flag. */
export type Input = { place: string } & (
  | { kind: 'map'; entries: InputEntry[] }
  | { kind: 'list'; items: Input[] }
  | { kind: 'scalar'; text: string; guess: unknown }
);

export interface InputEntry {
  key: string;
  place: string;
  value: Input;
}

export function invalidAt(place: string, cause: string, hint: string): PcloudError {
  return new PcloudError('invalid-input', `${place}: ${cause}`, hint);
}

export function tooDeep(place: string): PcloudError {
  return invalidAt(place, `values are nested more than ${MAX_NESTING} levels deep`, 'Flatten them.');
}

export function requireUsableKey(key: string, place: string): void {
  if (key === '__proto__' || /\p{Cs}/u.test(key)) {
    throw invalidAt(place, 'a key cannot be __proto__ or hold half a character', 'Rename the key.');
  }
}
