import { expect, test } from 'vitest';
import { sharedLab } from '../lab/harness.ts';

/** Calls the function that the script registers, as bash does on Tab after these words. */
async function completed(...words: string[]) {
  const script = `source <(pcloud completion bash)
    COMP_WORDS=(pcloud "$@") COMP_CWORD=$#
    $(complete -p pcloud | sed -E 's/.*-F (\\w+).*/\\1/')
    echo "\${COMPREPLY[*]}"`;
  return (await (await sharedLab()).output(['bash', '-c', script, 'bash', ...words])).trim();
}

test.concurrent.each([
  [['ap'], 'app apply'],
  [['env', 'ex'], 'export'],
  [['apply', '-f', 'home.yaml', '--p'], '--prune'],
  [['app', 'list', '-o', ''], 'table json yaml'],
  [['completion', ''], 'bash zsh fish'],
  [['apply', '-f', ''], ''],
  [['_'], ''],
  [['app', 'install', 'p'], 'pihole pocket-id podinfo postgres'],
  [['app', 'install', 'podinfo', ''], ''],
])('bash completes %j to "%s"', async (words, expected) => {
  expect(await completed(...words)).toBe(expected);
});

test('bash completes environments and their apps, a new one at once', async () => {
  const lab = await sharedLab();
  expect(await completed('env', 'show', 'tab')).toBe('');
  await lab.output(['pcloud', 'env', 'create', 'tabbed']);
  await lab.output(['pcloud', 'app', 'install', 'podinfo', '--name', 'tabapp', '--env', 'tabbed']);
  expect(await completed('env', 'show', 'tab')).toBe('tabbed');
  expect(await completed('app', 'list', '--env', '=', 'tab')).toBe('tabbed');
  expect(await completed('app', 'logs', '-e', 'tabbed', '')).toBe('tabapp');
  expect(await completed('app', 'logs', '-e', 'other', '')).toBe('');
  expect(await completed('env', 'show', '--context', 'missing', '')).toBe('');
});
