import { expect, it } from 'vitest';
import { supportedHelm } from '../../../src/helm/find-helm.ts';

it('accepts Helm 3 and 4', () => {
  expect(supportedHelm('v3.19.0+g3d8990f\n')).toEqual({ version: '3.19.0', major: 3 });
  expect(supportedHelm('v4.2.10\n')).toEqual({ version: '4.2.10', major: 4 });
});

it.each(['2.17.0', '3.7.2', '4.2.1', '5.0.0'])('refuses %s by name', (version) => {
  expect(() => supportedHelm(`v${version}+g1234567`)).toThrow(`helm ${version} `);
});
