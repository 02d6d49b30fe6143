import { expect, test } from 'vitest';
import { acceptedHostKeys, publishedHostKey } from '../../../src/model/host-keys.ts';
import { followsFrom, generateSuccessor, signHandover } from '../../../src/ssh/handover.ts';
import { generateSshKey } from '../../../src/ssh/keys.ts';

const first = generateSshKey('first');
const second = generateSuccessor(first.publicKey);
const third = generateSuccessor(second.publicKey);
const stranger = generateSshKey('stranger');
const chain = [signHandover(first, second.publicKey), signHandover(second, third.publicKey)];
const published = (key, hostKeyHandovers) => publishedHostKey({ hostKey: key.publicKey, hostKeyHandovers });

test('two keys in a row differ in type', () => {
  const types = [first, second, third].map(({ publicKey }) => publicKey.split(' ')[0]);
  expect(types).toEqual(['ssh-ed25519', 'ecdsa-sha2-nistp256', 'ssh-ed25519']);
});

test('a machine follows any number of rotations that it has missed', () => {
  for (const { publicKey } of [first, second, third])
    expect(followsFrom(publicKey, published(third, chain))).toBe(true);
});

test('both keys are accepted from the announcement until the old one is retired', () => {
  const both = { hostKey: second.publicKey, nextHostKey: third.publicKey };
  const switched = { hostKey: third.publicKey, retiringHostKey: second.publicKey, hostKeyHandovers: chain };
  expect(acceptedHostKeys(published(second, chain))).toEqual(both);
  expect(acceptedHostKeys(publishedHostKey(switched))).toEqual(both);
  expect(acceptedHostKeys(published(third, chain))).toEqual({ hostKey: third.publicKey });
});

const forged = { ...signHandover(stranger, stranger.publicKey), from: second.publicKey };

test.each([
  ['a key that nothing vouches for', published(stranger, chain)],
  ['a handover that another key signed', published(stranger, [forged])],
  ['such a key as the next one', published(second, [forged])],
  ['a signature for another key', published(stranger, [{ ...chain[1], to: stranger.publicKey }])],
  ['a damaged signature', published(third, [{ ...chain[1], signature: 'AAAA' }])],
  ['the way back to a retired key', published(first, chain)],
  ['a circle', published(third, [...chain, signHandover(third, second.publicKey)])],
])('refuses %s', (_, notice) => {
  expect(followsFrom(second.publicKey, notice)).toBe(false);
});
