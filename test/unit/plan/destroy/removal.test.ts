import { expect, test } from 'vitest';
import { namespacesIn, partsIn, type Found } from '../../../../src/plan/destroy/ownership.ts';
import { sortObjects } from '../../../../src/plan/destroy/removal.ts';

const versions: Record<string, string> = {
  Deployment: 'apps/v1',
  CustomResourceDefinition: 'apiextensions.k8s.io/v1',
  Certificate: 'cert-manager.io/v1',
  Backup: 'longhorn.io/v1beta2',
  HelmRelease: 'helm.toolkit.fluxcd.io/v2',
};

function object(kind: string, path: string, metadata: object = {}, spec?: Found['spec']): Found {
  const [name, namespace] = path.split('/').reverse();
  return {
    apiVersion: versions[kind] ?? 'v1',
    kind,
    metadata: { name: name!, namespace, ...metadata },
    spec,
  };
}
const by = (tool: string, name: string, namespace = 'flux-system') => ({
  labels: { [`${tool}.toolkit.fluxcd.io/name`]: name, [`${tool}.toolkit.fluxcd.io/namespace`]: namespace },
});
const definition = (group: string, kind: string, metadata: object) =>
  object('CustomResourceDefinition', `${kind}.${group}`, metadata, { group, names: { kind } });
const home = object('Namespace', 'home', { labels: { 'pcloud/environment': 'home' } });

function sort(objects: Found[], deleteData: boolean, marked = ['longhorn', 'cert-manager']) {
  const parts = partsIn(objects, marked);
  const sorted = sortObjects(objects, { parts, namespaces: namespacesIn(objects, parts), deleteData });
  return {
    ...sorted,
    gone: Object.values(sorted.removal).flatMap((group: Found[]) =>
      group.map(({ metadata }) => metadata.name),
    ),
  };
}

test('by default claims, Secrets and Longhorn stay, and release records go', () => {
  const objects = [
    home,
    object('Deployment', 'home/web', by('helm', 'web', 'home')),
    object('PersistentVolumeClaim', 'home/data', by('helm', 'web', 'home')),
    object('Secret', 'home/password', by('helm', 'web', 'home')),
    object('Secret', 'home/record', { labels: { owner: 'helm', name: 'web' } }),
    object('Deployment', 'longhorn-system/longhorn-ui', by('helm', 'longhorn')),
    definition('longhorn.io', 'Backup', by('helm', 'longhorn')),
  ];
  expect(sort(objects, false).gone).toEqual(['web', 'record']);
  expect(sort(objects, true).gone).toHaveLength(objects.length);
});

test('the record of a release that was installed by hand stays with its objects', () => {
  const annotations = { 'meta.helm.sh/release-name': 'web' };
  const record = object('Secret', 'home/record', { labels: { owner: 'helm', name: 'web' } });
  const copy = object('ReplicaSet', 'home/web-1', { annotations, ownerReferences: [{ kind: 'Deployment' }] });
  expect(sort([home, record, object('Deployment', 'home/web', { annotations })], false).gone).toEqual([]);
  expect(sort([home, record, copy], false).gone).toEqual(['record']);
});

test('parts that were there before stay, as does what an earlier Flux or the user applied', () => {
  const byHelm = {
    annotations: {
      'meta.helm.sh/release-name': 'cert-manager',
      'meta.helm.sh/release-namespace': 'cert-manager',
    },
  };
  const objects = [
    object('Namespace', 'cert-manager'),
    object('Deployment', 'cert-manager/cert-manager', byHelm),
    definition('cert-manager.io', 'Certificate', byHelm),
    object('Deployment', 'default/old', by('kustomize', 'apps')),
    object('Deployment', 'default/mine', by('helm', 'mine')),
    object('HelmRelease', 'default/by-hand'),
  ];
  expect(sort(objects, true, []).gone).toEqual([]);
  expect(sort(objects, true, ['cert-manager']).gone).toHaveLength(3);
});

test("a CRD and a namespace that someone else uses stay, and pcloud's objects in them go", () => {
  const { gone, spared } = sort(
    [
      definition('cert-manager.io', 'Certificate', by('helm', 'cert-manager')),
      object('Certificate', 'default/theirs'),
      object('Namespace', 'monitoring', by('kustomize', 'victoria-metrics-single')),
      object('Deployment', 'monitoring/metrics', by('helm', 'victoria-metrics-single')),
      object('Deployment', 'monitoring/prometheus'),
      object('PersistentVolumeClaim', 'monitoring/prometheus-data'),
    ],
    true,
  );
  expect(gone).toEqual(['metrics']);
  expect(spared).toEqual([
    expect.stringContaining('Certificate default/theirs'),
    expect.stringContaining('Namespace monitoring'),
  ]);
});

test("Longhorn's backups are never deleted directly, which would delete them on the target", () => {
  const objects = [
    definition('longhorn.io', 'Backup', by('helm', 'longhorn')),
    object('Backup', 'longhorn-system/nightly'),
  ];
  expect(sort(objects, true).gone).not.toContain('nightly');
});

test('data that would be lost against the wish blocks it', () => {
  const owned = object('PersistentVolumeClaim', 'home/data', {
    ownerReferences: [{ kind: 'StatefulSet', name: 'db' }],
  });
  const foreign = object(
    'PersistentVolume',
    'pv',
    {},
    {
      claimRef: { namespace: 'default', name: 'theirs' },
      csi: { driver: 'driver.longhorn.io', volumeHandle: 'pv' },
    },
  );
  expect(sort([home, owned, foreign], false).blockers).toEqual([expect.stringContaining('StatefulSet db')]);
  expect(sort([home, owned, foreign], true).blockers).toEqual([expect.stringContaining('default/theirs')]);
  expect(sort([home, foreign], true, []).blockers).toEqual([]);
});
