import fc from 'fast-check';
import { expect, test } from 'vitest';
import { generateAgeKey } from '../../../src/secrets/age.ts';
import { decryptSecret, encryptSecret, sopsRecipients } from '../../../src/secrets/sops.ts';
import { awkwardText, runWith } from '../formats/awkward.ts';

const [key, other] = [await generateAgeKey(), await generateAgeKey()];
const texts = [...fc.sample(awkwardText, { seed: 1, numRuns: 300 }), '\x85'];
const secret = {
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name: 'a', labels: { data: 'b' } },
  immutable: true,
  stringData: Object.fromEntries(texts.map((text, index) => [`k${index}`, text])),
};
const encrypted = await encryptSecret(secret, [key.recipient]);
const sops = (text, ...args) =>
  runWith({ 's.yaml': text }, ['sops', ...args, 's.yaml'], { SOPS_AGE_KEY: key.identity });
const encrypt = ['-e', '--age', key.recipient, '--encrypted-regex', '^(data|stringData)$'];

test('sops opens what pcloud wrote, also after kustomize has sorted its keys', () => {
  expect(JSON.parse(sops(encrypted, '-d', '--output-type=json'))).toEqual(secret);
  const built = runWith({ 'kustomization.yaml': 'resources: [s]', s: encrypted }, ['kustomize', 'build']);
  expect(JSON.parse(sops(built, '-d', '--ignore-mac', '--output-type=json'))).toEqual(secret);
});

test('pcloud opens what sops wrote again', async () => {
  expect(await decryptSecret(sops(encrypted, '--rotate'), [other.identity, key.identity])).toEqual(secret);
});

test.each([[[]], [['--mac-only-encrypted']]])('comments, numbers and data are read (%j)', async (flags) => {
  const plain = '# top\nkind: Secret\ndata:\n  a: aGk=\nstringData:\n  # note\n  b: 12 # pin\n  "1": true\n';
  const { stringData } = await decryptSecret(sops(plain, ...flags, ...encrypt), [key.identity]);
  expect(stringData).toEqual({ a: 'hi', b: '12', 1: 'true' });
});

test('a wrong key and a changed file are refused', async () => {
  expect(sopsRecipients(encrypted)).toEqual([key.recipient]);
  await expect(decryptSecret(encrypted, [other.identity])).rejects.toMatchObject({ code: 'missing-keys' });
  await expect(decryptSecret(encrypted.replace('name: a', 'name: b'), [key.identity])).rejects.toThrow('MAC');
});
