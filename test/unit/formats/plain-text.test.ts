import { expect, it } from 'vitest';
import { masked, plainText } from '../../../src/formats/plain-text.ts';

it('leaves a terminal nothing to act on', () => {
  const text = '\x1b[2Ja\x1b]0;title\x07b\rc\x08d\x9b1me\u202ef\x1bc\tg\nü';
  expect(plainText(text)).not.toMatch(/(?!\n)\p{Cc}|\u202e/u);
  expect(plainText('\x1b[31mred\x1b[0m\r\nü\tx')).toBe('red\nü x');
});

it.each([
  ['as it is', 'login p@ss"word failed'],
  ['in a URL', 'login p%40ss%22word failed'],
  ['in JSON', 'login p@ss\\"word failed'],
  ['in base64', `login ${btoa('p@ss"word')} failed`],
  ['broken up by colour', 'login p@ss\x1b[1m"word failed'],
])('hides a secret %s', (_, text) => {
  expect(masked(text, ['p@ss"word'])).toBe('login (hidden) failed');
});

it('hides all of two secrets that overlap', () => {
  expect(masked('😀 abcdef ok', ['abcd', 'cdef'])).toBe('😀 (hidden) ok');
});
