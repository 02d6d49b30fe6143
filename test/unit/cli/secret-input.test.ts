import { expect, test } from 'vitest';
import { readSecret } from '../../../src/cli/secret-input.ts';

test('a bare Enter at the prompt does not replace a secret with nothing', async () => {
  const answering = (text) => readSecret({ ask: async () => text } as any, { question: 'KEY:', hint: '' });
  expect(await answering('hunter2')).toBe('hunter2');
  await expect(answering('')).rejects.toThrow('the secret is empty');
});
