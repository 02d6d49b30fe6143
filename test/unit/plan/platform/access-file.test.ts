import { expect, it } from 'vitest';
import { parse, stringify } from 'yaml';
import { readAccessFile, writeAccessFile } from '../../../../src/plan/platform/access-file.ts';
import { after, draftOver } from '../drafts.ts';

const user = (name) => ({
  name,
  sshKey: 'key "of" \u2028 #no',
  grants: [{ repo: name, access: 'read-only' }],
});
const operators = [{ name: 'kim', sshKey: 'key', ageRecipient: 'age' }];
const access: any = {
  hostKey: 'h',
  recoveryRecipient: 'r',
  fluxRecipient: 'f',
  operators,
  users: [user('a')],
};
const written = async (value, text?) =>
  (await after(text ? { 'access.yaml': text } : {}, (draft) => writeAccessFile(draft, value)))['access.yaml'];
const read = (text) => readAccessFile(draftOver({ 'access.yaml': text }));

it.each([
  ['as written', (text) => text],
  ['with a comment at the top', (text) => `# mine\n${text}`],
  ['with a comment among the users', (text) => text.replace('users:\n', 'users:\n  # mine\n')],
  ['with CRLF and a byte-order mark', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
  ['in block style', () => stringify(access)],
])('adds a user to a file %s, and keeps every other byte', async (_, save) => {
  const text = save(await written(access));
  expect(await read(text)).toEqual(access);
  const more = { ...access, users: [...access.users, user('b')] };
  const result = await written(more, text);
  expect(result.startsWith(text)).toBe(true);
  expect([parse(result), await read(result)]).toEqual([more, more]);
});

it.each([0, 10_000])('reads back %i users', async (length) => {
  const many = { ...access, users: Array.from({ length }, (_, index) => user(`u${index}`)) };
  expect(await read(await written(many, await written(access)))).toEqual(many);
});

it('names the line of a user that is wrong', async () => {
  const text = (await written(access)).replace('read-only', 'all');
  await expect(read(text)).rejects.toThrow(`access.yaml:${text.split('\n').length - 1}`);
});
