import { afterEach, expect, it, vi } from 'vitest';
import { findFlux, supportedFlux } from '../../../src/flux/flux-cli.ts';

afterEach(() => vi.unstubAllEnvs());

it('finds flux, or says that it is missing', async () => {
  expect((await findFlux()).version).toMatch(/^2\.\d+\.\d+$/);
  vi.stubEnv('PATH', import.meta.dirname);
  vi.resetModules();
  const afresh = await import('../../../src/flux/flux-cli.ts');
  await expect(afresh.findFlux()).rejects.toThrow('flux is not installed');
});

it('compares versions as numbers', () => {
  expect(supportedFlux('flux version 2.10.0\n')).toEqual({ version: '2.10.0' });
  expect(() => supportedFlux('flux version 2.7.5\n')).toThrow('flux 2.7.5 is not supported');
});
