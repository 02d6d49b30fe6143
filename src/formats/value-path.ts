import type { ValuePath } from './schema.ts';

const STEP = /((?:\\\.|\\(?!\.)|[^.[\]\\])+)((?:\[\d+\])*)(?:\.(?!$)|$)/gy;

/** Reads `a.b[0].c`, where `\.` is a dot inside a key. Undefined if the text is no such path. */
export function parsePath(text: string): ValuePath | undefined {
  const steps = [...text.matchAll(STEP)];
  if (steps.length === 0 || steps.map(([step]) => step).join('') !== text) return undefined;
  return steps.flatMap(([, key = '', indexes = '']) => [
    key.replaceAll('\\.', '.'),
    ...(indexes.match(/\d+/g) ?? []).map(Number),
  ]);
}

export function formatPath(path: ValuePath): string {
  return path
    .map((step, index) => (typeof step === 'number' ? `[${step}]` : `${index ? '.' : ''}${shownKey(step)}`))
    .join('');
}

/** In `token:abc` or `token abc`, a slip has made the value part of the key, so only the first word shows. */
function shownKey(key: string): string {
  return key
    .replace(/[^\p{L}\p{N}_./@-].*/su, '…')
    .slice(0, 100)
    .replaceAll('.', '\\.');
}
