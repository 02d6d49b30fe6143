import { expect, it } from 'vitest';
import { isDowngrade } from '../../../src/model/version-order.ts';

it.each([
  ['18.3-trixie', '17.9-trixie', 'major', true],
  ['18.3-trixie', '18.1-trixie', 'major', false],
  ['17', '18', 'major', false],
  ['v0.29.2', '0.28.9', 'minor', true],
  ['0.29.2', '0.29.1', 'minor', false],
  ['1.10.0', '1.9.0', 'patch', true],
  ['1.12.1', '1.12.0', 'patch', true],
  ['1.12.1', '2.0.0', 'patch', false],
  ['18.3', '18', 'patch', false],
  ['18', 'latest', 'major', false],
] as const)('from %s to %s, by %s version: %s', (from, to, part, expected) => {
  expect(isDowngrade(from, to, part)).toBe(expected);
});
