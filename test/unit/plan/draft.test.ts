import { expect, it } from 'vitest';
import { after, draftOver } from './drafts.ts';

const secret = { kind: 'Secret', stringData: { token: 'one' } };

it('reads its own writes, and drops those that change nothing', async () => {
  const draft = draftOver({ 'f/same': '1', 'f/gone': '2' });
  await draft.write('f/same', 'other');
  await draft.write('f/same', '1');
  await draft.remove('f/absent');
  expect(draft.commit('none')).toEqual([]);

  await draft.write('f/new', '3');
  await draft.remove('f/gone');
  expect(await draft.filesUnder('f')).toEqual(['f/new', 'f/same']);
  expect([await draft.readText('f/new'), await draft.exists('f/gone')]).toEqual(['3', false]);
  expect([...draft.commit('two')[0].files.keys()]).toEqual(['f/new', 'f/gone']);
});

it('rewrites a secret only for new content or a new reader, and never reads it out as a file', async () => {
  const files = await after({}, (draft) => draft.writeSecret('s', secret));
  const commitsFor = async (written, readers) => {
    const draft = draftOver(files, readers);
    await draft.writeSecret('s', written);
    expect(await draft.readSecret('s')).toEqual(written);
    if (draft.commit('').length > 0) expect(await draft.read('s')).toBeUndefined();
    return draft.commit('').length;
  };
  expect(await commitsFor(secret, ['reader'])).toBe(0);
  expect(await commitsFor(secret, ['reader', 'another'])).toBe(1);
  expect(await commitsFor({ ...secret, stringData: { token: 'two' } }, ['reader'])).toBe(1);
});

it('names a secret that does not open', async () => {
  await expect(draftOver({ s: '{' }).readSecret('s')).rejects.toMatchObject({
    code: 'broken-repo',
    path: 's',
  });
});
