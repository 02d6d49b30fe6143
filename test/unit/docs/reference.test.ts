import { expect, test } from 'vitest';
import { referencePage } from './reference.ts';

// `npm test -- reference --update` writes it again.
test('docs/reference.md is current', async () => {
  await expect(referencePage()).toMatchFileSnapshot('../../../docs/reference.md');
});
