import { expect, test } from 'vitest';
import { unifiedDiff } from '../../../src/formats/diff.ts';
import { mergeEdits } from '../../../src/formats/merge.ts';

const original = 'a: 1\nb: 1\n';

test('neighbouring changes to different fields merge, after a CRLF save too', () => {
  const edited = 'a: 2 # mine\r\nb: 1\r\n';
  expect(mergeEdits({ original, edited, next: 'a: 1\nb: 3\n' })).toEqual({ merged: 'a: 2 # mine\nb: 3\n' });
});

test.each([
  ['a: 2\nb: 1\n', 'a: 3\nb: 1\n'],
  [`c: 2\n${original}`, `${original}c: 3\n`],
])('two values for one field conflict', (edited, next) => {
  expect(mergeEdits({ original, edited, next })).toEqual({
    conflict: expect.stringMatching(/: 2\n=+\n\w: 3/),
  });
});

test('a diff shows text and summarises the rest', () => {
  expect(unifiedDiff('f', undefined, Buffer.from('a\n'))).toBe(
    '--- /dev/null\n+++ b/f\n@@ -0,0 +1,1 @@\n+a\n',
  );
  expect(unifiedDiff('f', Buffer.from([0]), undefined)).toBe('Binary file f deleted (1 bytes)\n');
});
