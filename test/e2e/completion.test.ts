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
  [['schema', ''], 'config environment'],
  [['apply', '-f', ''], ''],
  [['_'], ''],
])('bash completes %j to "%s"', async (words, expected) => {
  expect(await completed(...words)).toBe(expected);
});
