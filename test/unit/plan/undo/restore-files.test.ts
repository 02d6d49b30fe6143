import { expect, it } from 'vitest';
import { restoreFiles } from '../../../../src/plan/undo/restore-files.ts';
import { after, draftOver } from '../drafts.ts';

const list = (...entries) => `resources:\n${entries.map((entry) => `  - ${entry}\n`).join('')}`;
const sealed = (recipient) => `{"secret": {"stringData": {"a": "old"}}, "recipient": "${recipient}"}`;

function reversal(head, earlier) {
  const paths = Object.keys({ ...head, ...earlier }).filter((path) => head[path] !== earlier[path]);
  return { files: draftOver(earlier).repo.files, paths };
}

const restore = (head, earlier) =>
  after(head, (draft) => restoreFiles(draft, reversal(head, earlier), (path) => path.includes('kept')));

it('puts back what changed, but for kept files and their originals', async () => {
  const kept = { kept: '2', '.pcloud/originals/kept': '2', '.sops.yaml': '2' };
  const earlier = { edited: '1', deleted: '1', kept: '1', '.sops.yaml': '1' };
  expect(await restore({ edited: '2', added: '2', ...kept }, earlier)).toEqual({
    edited: '1',
    deleted: '1',
    ...kept,
  });
});

it('lists the kept files that exist now', async () => {
  const head = { 'a/kustomization.yaml': list('kept-new'), 'a/kept-new': '1', 'a/kept-unlisted': '1' };
  const earlier = {
    'a/kustomization.yaml': list('kept-old', 'kept-unlisted'),
    'a/kept-old': '1',
    'a/kept-unlisted': '1',
  };
  expect((await restore(head, earlier))['a/kustomization.yaml']).toBe(list('kept-unlisted', 'kept-new'));
});

it('never brings back ciphertext that a retired key opens', async () => {
  const head = { present: sealed('age1current'), readable: 'new' };
  const earlier = {
    present: sealed('age1retired'),
    deleted: sealed('age1retired'),
    readable: sealed('age1current'),
  };
  const draft = draftOver(head, ['age1current']);
  const notes = await restoreFiles(draft, reversal(head, earlier), () => false);
  expect(notes).toEqual([expect.stringContaining('present stays')]);
  expect(Object.fromEntries(draft.commit('')[0].files)).toEqual({
    readable: { content: Buffer.from(earlier.readable) },
    deleted: { secret: { stringData: { a: 'old' } }, recipients: ['age1current'] },
  });
});
