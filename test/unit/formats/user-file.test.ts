import { Type } from '@sinclair/typebox';
import { expect, test } from 'vitest';
import { readUserFile } from '../../../src/formats/user-file.ts';
import { MAX_FILE_BYTES } from '../../../src/formats/user-input.ts';
import { mergeValues, missingRequired, parseAssignments, withDefaults } from '../../../src/formats/values.ts';

const schema = Type.Object(
  {
    name: Type.String(),
    addressPool: Type.Optional(Type.Array(Type.String())),
    open: Type.Optional(Type.Boolean({ default: false })),
    size: Type.Optional(Type.Union([Type.Literal('small'), Type.Literal('large')])),
    token: Type.Optional(Type.String({ writeOnly: true, minLength: 20 })),
    extra: Type.Optional(Type.Unknown()),
  },
  { additionalProperties: false },
);
const read = (text) => readUserFile('f.yaml', Buffer.from(text), schema);

test('the schema decides types and the spelling of keys', () => {
  expect(read('\ufeffName: 0123\r\n\r\naddress-pool: 1.10\r\nopen: yes\r\nextra: {a: 1}\r\n')).toEqual({
    name: '0123',
    addressPool: ['1.10'],
    open: true,
    extra: { a: 1 },
  });
});

const bomb = Array.from({ length: 20 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`).join('\n');

test.each([
  ['name is required', ''],
  ['f.yaml:2: unknown key adressPool; did you mean addressPool?', 'name: a\nadressPool: b'],
  ['f.yaml:2: size must be one of "small", "large"', 'name: a\nsize: big'],
  ['f.yaml:2: duplicate key name', 'name: a\nNAME: b'],
  [/token must have at least 20 character\(s\)$/, 'name: a\ntoken: hunter2'],
  ['control character', 'name: a\x85b'],
  ['a tab', 'extra:\n\ta: 1'],
  ['second YAML document', 'name: a\n---\nname: b'],
  ['not UTF-8', Buffer.from('name: é', 'latin1')],
  ['reads it as empty', 'name: #abc'],
  ['larger than', '#'.repeat(MAX_FILE_BYTES + 1)],
  ['nested more than', '['.repeat(100_000)],
  ['aliases expanded', `a0: &a0 x\n${bomb}`],
])('a bad file is refused with: %s', (message, text) => {
  expect(() => read(text)).toThrow(message);
});

test('assignments are verbatim, typed, and cannot reach a prototype', () => {
  expect(parseAssignments(['name=a=b, #c', 'address-pool[0]=1', 'extra.a\\.b=[1]'], schema)).toEqual({
    name: 'a=b, #c',
    addressPool: ['1'],
    extra: { 'a.b': [1] },
  });
  expect(() => parseAssignments(['extra.__proto__.a=1'], schema)).toThrow('__proto__');
});

test('layers merge, null unsets, and defaults fill the rest', () => {
  const merged = mergeValues({ name: 'a', extra: { a: 1 } }, { name: null, extra: { b: 2 } });
  expect(withDefaults(merged, schema)).toEqual({ open: false, extra: { a: 1, b: 2 } });
  expect(missingRequired(merged, schema)).toEqual(['name']);
});
