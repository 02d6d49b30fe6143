import { expect, it } from 'vitest';
import { generateFile, retireGeneratedFile } from '../../../src/plan/generated-files.ts';
import { after } from './drafts.ts';

const generate = (files, body) => after(files, (draft) => generateFile(draft, 'f.yaml', body));
const retire = (files) => after(files, (draft) => retireGeneratedFile(draft, 'f.yaml'));
const first = await generate({}, 'a: 1\nb: 1\n');
const edited = (from, to) => ({ ...first, 'f.yaml': first['f.yaml'].replace(from, to) });

it('keeps an edit through a rewrite, and through the one after', async () => {
  const second = await generate(edited('a: 1', 'a: 1 # mine\nown: true'), 'a: 1\nb: 2\n');
  const third = await generate(second, 'a: 1\nb: 3\n');
  expect(third['f.yaml']).toMatch(/\na: 1 # mine\nown: true\nb: 3\n$/);
});

it('leaves an edited file alone while its original stays the same', async () => {
  expect(await generate(edited('b: 1', 'b: ['), 'a: 1\nb: 1\n')).toEqual(edited('b: 1', 'b: ['));
});

it('stops with both sides of a conflict', async () => {
  await expect(generate(edited('b: 1', 'b: 5'), 'a: 1\nb: 2\n')).rejects.toMatchObject({
    code: 'merge-conflict',
    message: expect.stringMatching(/^f\.yaml .*b: 5.*b: 2/s),
  });
});

it("does not overwrite a user's file of the same name", async () => {
  await expect(generate({ 'f.yaml': 'a: 7\n' }, 'a: 1\n')).rejects.toMatchObject({ code: 'merge-conflict' });
});

it('retires a file only if no edit would be lost', async () => {
  expect(await retire(edited(/\n/g, '\r\n'))).toEqual({});
  await expect(retire(edited('b: 1', 'b: 5'))).rejects.toMatchObject({ code: 'merge-conflict' });
});
