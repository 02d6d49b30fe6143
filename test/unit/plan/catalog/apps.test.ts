import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { listCatalog } from '../../../../src/plan/catalog/catalog.ts';
import { volumesOf } from '../../../../src/plan/catalog/needs.ts';
import { openCatalog } from '../../../../src/workflows/catalog.ts';
import { toYamlDocuments } from '../../../../src/formats/yaml.ts';
import { ControlPlane } from '../../kube/control-plane.ts';
import { helmTemplate, imageApp, nginx, render } from './rendering.ts';

const plane = new ControlPlane();
const levels = ['restricted', 'baseline'];

beforeAll(async () => {
  await plane.start();
  for (const level of levels) {
    const labels = { 'pod-security.kubernetes.io/warn': level };
    await plane.kube.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: level, labels } });
  }
}, 90_000);
afterAll(() => plane.stop());

/** The API server checks every field, and warns of a workload that breaks the namespace's level. */
async function strictestLevel(objects) {
  const file = plane.write(toYamlDocuments(objects.filter(({ kind }) => kind !== 'Middleware')));
  for (const level of levels) {
    const { stderr } = await plane.kubectl('create', '--dry-run=server', '-n', level, '-f', file);
    if (!stderr.includes('would violate PodSecurity')) return level + stderr;
  }
}

const longestName = 'n'.repeat(40);
const cases = [
  ...listCatalog(openCatalog()).map((entry) => ({
    title: entry.name,
    entry,
    values: {},
    level: entry.name === 'pihole' ? 'baseline' : 'restricted',
  })),
  { title: 'an image', entry: imageApp, values: nginx, level: 'baseline' },
  {
    title: 'an image with a user',
    entry: imageApp,
    values: {
      ...nginx,
      user: 1000660000,
      readOnlyRoot: true,
      volumes: { ['v'.repeat(20)]: { path: '/tmp' } },
    },
    level: 'restricted',
  },
];

describe.concurrent.each(cases)('$title', ({ entry, values, level }) => {
  let rendered, release;
  beforeAll(async () => {
    rendered = render(entry, values, { name: longestName, addresses: { [longestName]: '192.0.2.3' } });
    release = await helmTemplate(longestName, rendered.chartValues);
  });

  it(`is accepted under the longest name, at the level ${level}`, async () => {
    expect(await strictestLevel(release.objects)).toBe(level);
  });

  it('names only Secret keys that it has, and shows none of their text', () => {
    const { secretVariables, secretFiles } = rendered.chartValues;
    for (const { secret, key } of Object.values<any>({ ...secretVariables, ...secretFiles })) {
      expect(rendered.secrets[secret][key]).toContain('SECRET');
    }
    expect(release.text + rendered.notes).not.toMatch(/SECRET[a-z]/);
  });

  it('makes the claims that it announces, and keeps them', () => {
    const claims = release.objects.filter(({ kind }) => kind === 'PersistentVolumeClaim');
    const made = claims.map(({ metadata, spec }) => [metadata.name, spec.resources.requests.storage]);
    expect(made).toEqual(
      volumesOf(entry, longestName, values)
        .map(({ claim, size }) => [claim, size])
        .sort(),
    );
    for (const { metadata, spec } of claims) {
      expect(metadata.annotations['helm.sh/resource-policy']).toBe('keep');
      expect(spec.storageClassName).toBe('longhorn');
    }
    expect(release.one('Deployment').spec.strategy.type).toBe(claims.length ? 'Recreate' : 'RollingUpdate');
  });
});
