import { expect, test } from 'vitest';
import { checkEnvironmentName, checkName, gitUser } from '../../../src/model/names.ts';

test.each(['a', 'home', 'shop-2', 'no', 'x'.repeat(40)])('%s can name an environment', (name) => {
  expect(() => checkEnvironmentName(name)).not.toThrow();
});

test.each([
  ['x'.repeat(41), 'the limit is 40'],
  ...['', 'Home', '1a', 'a_b', 'a.b', 'a--b', 'a-', '../a', 'a\n'].map((name) => [name, 'not a valid']),
  ...['default', 'kube-a', 'flux-system', 'traefik', 'pcloud', 'pcloud-access'].map((name) => [
    name,
    'reserved',
  ]),
])('%j cannot', (name, cause) => {
  expect(() => checkEnvironmentName(name)).toThrow(cause);
});

test("an app cannot take the platform's prefix, though a cluster can", () => {
  expect(() => checkName('app', 'pcloud-age')).toThrow('reserved');
  expect(() => checkName('cluster', 'pcloud')).not.toThrow();
});

test('the git users of two clusters never share a name', () => {
  expect(gitUser('a', 'env', 'b-flux')).not.toBe(gitUser('a-env-b', 'flux'));
});
