import { expect, test } from 'vitest';
import { certManager, longhorn, traefik } from '../../../../src/plan/platform/components.ts';
import { checkStoredVersions, nextVersion } from '../../../../src/plan/upgrade/rules.ts';

test.each([
  [longhorn, '1.11.3', '1.12.1', '1.12.1'],
  [longhorn, '1.9.2', '1.10.0', '1.10.0'],
  [longhorn, '1.12.0', '1.12.1', '1.12.1'],
  [traefik, '37.0.0', '41.3.0', '41.3.0'],
  [traefik, '42.0.0', '41.3.0', '42.0.0'],
])('%#: an allowed step is taken, and a newer version stays', (component, from, offered, to) => {
  expect(nextVersion(component, from, offered)).toBe(to);
});

test.each([
  [longhorn, '1.10.2', '1.12.1', '--to longhorn=1.11.N'],
  [longhorn, '1.10.2', '1.12.0', '--to longhorn=1.11.N'],
  [certManager, 'v1.19.0', 'v1.21.1', '--to cert-manager=v1.20.N'],
  [longhorn, '1.12.2', '1.12.1', '--to longhorn=1.12.2'],
  [certManager, 'v1.22.0', 'v1.21.1', 'newer pcloud'],
])(
  '%#: a skipped minor version or a downgrade is refused with a way on',
  (component, from, offered, hint) => {
    expect(() => nextVersion(component, from, offered)).toThrow(
      expect.objectContaining({ code: 'refused', hint: expect.stringContaining(hint) }),
    );
  },
);

test('a CRD may drop only a version that nothing is stored in', () => {
  const crd = (versions: string[], storedVersions?: string[]) => ({
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: 'helmreleases.helm.toolkit.fluxcd.io' },
    spec: { versions: versions.map((name) => ({ name })) },
    status: { storedVersions },
  });
  expect(() => checkStoredVersions('Flux', [crd(['v2'])], [crd(['v2beta2', 'v2'], ['v2'])])).not.toThrow();
  expect(() =>
    checkStoredVersions('Flux', [crd(['v2'])], [crd(['v2beta2', 'v2'], ['v2beta2', 'v2'])]),
  ).toThrow(expect.objectContaining({ hint: expect.stringContaining('flux migrate') }));
});
