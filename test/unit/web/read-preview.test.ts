import { expect, test } from 'vitest';
import { unifiedDiff } from '../../../src/formats/diff.ts';
import { readPreview } from '../../../src/web/page/read-preview.ts';

test('a line that looks like a header stays in its file', () => {
  const preview = [
    '# On the git server: Create the repo\n# Commit to pcloud: Change it\n',
    unifiedDiff('notes.txt', Buffer.from('same\n\n-- a/x\n'), Buffer.from('same\n\n++ b/y')),
    unifiedDiff('chart.tgz', undefined, Buffer.from([0])),
    unifiedDiff('a/gone.yaml', Buffer.from('# Commit\n'), undefined),
  ].join('');
  const notes = ['@@ -1,3 +1,3 @@', ' same', ' ', '--- a/x', '+++ b/y', '\\ No newline at end of file'];
  expect(readPreview(preview)).toEqual([
    { title: 'On the git server: Create the repo', files: [] },
    {
      title: 'Commit to pcloud: Change it',
      files: [
        { path: 'notes.txt', lines: notes },
        { path: 'Binary file chart.tgz added (1 bytes)', lines: [] },
        { path: 'a/gone.yaml', lines: ['@@ -1,1 +0,0 @@', '-# Commit'] },
      ],
    },
  ]);
});
