import { expect, it } from 'vitest';
import { culpritsOf, withRepoPaths } from '../../../src/plan/culprits.ts';

const change = (path, after = '', byPcloud = false, before = '') => ({
  commit: { byPcloud },
  path,
  before,
  after,
});
const scratch = '/tmp/kustomization-57049945';
const own = change('apps/kustomization.yaml', 'resources: [ghost, web]', true, 'resources: [ghost]');
const changes = [
  own,
  change('README.md', 'notes'),
  change('apps/kustomization.yaml', 'resources: [./ghost/]'),
  change('mine/a.yaml'),
  change('other/a.yaml', 'kind: ConfigMap\nmetadata: {name: notes}'),
  change('other/b.yaml', 'kind: Secret\nmetadata:\n  name: "notes"'),
];

it.each([
  ['a file', `path '${scratch}/mine': accumulating resources from 'a.yaml': bad in File: a.yaml`, 3],
  ['a missing entry', `path '${scratch}/apps': from 'ghost': open ${scratch}/apps/ghost: no such file`, 2],
  ['a folder', `recursed accumulation of path '${scratch}/mine': no matches for a patch`, 3],
  ['an object', 'ConfigMap/home/notes dry-run failed: expected string', 4],
  ['a secret', "decryption failed for 'Secret.v1.[noGrp]/notes': failed to decrypt", 5],
])('finds the change behind a complaint that names %s', (_, complaint, index) => {
  expect(culpritsOf(complaint, './', changes)).toEqual([changes[index]]);
});

it("falls back on what people changed in the unit's folder", () => {
  expect(culpritsOf('build failed', './other', changes)).toEqual(changes.slice(4));
});

it("names pcloud's own change only if the complaint points at it and at nobody else's", () => {
  expect(culpritsOf(`open ${scratch}/apps/web: no such file`, './', [own])).toEqual([own]);
  expect(culpritsOf('build failed', './', [own])).toEqual([]);
});

it('writes paths as they are in the repo', () => {
  expect(withRepoPaths(`in '${scratch}': open ${scratch}/a/b: no`)).toBe("in '.': open a/b: no");
});
