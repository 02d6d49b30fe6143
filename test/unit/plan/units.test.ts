import { expect, it } from 'vitest';
import { listResources } from '../../../src/formats/kustomization.ts';
import { removeUnit, writeUnit } from '../../../src/plan/units.ts';
import { after } from './drafts.ts';

const list = 'apps/web/manifests/kustomization.yaml';
const parent = { 'apps/kustomization.yml': '# Mine\nresources:\n  - own.yaml # first\n' };
const write = (files, ...names) =>
  after(files, (draft) =>
    writeUnit(draft, {
      folder: 'apps/web',
      fluxObjects: 'kind: Kustomization\n',
      manifests: Object.fromEntries(names.map((name) => [name, `name: ${name}\n`])),
    }),
  );
const remove = (files) => after(files, (draft) => removeUnit(draft, 'apps/web'));
const written = await write(parent, 'a.yaml', 'b.yaml');

it("adds one line to its parent's list, changes nothing when written again, and leaves no trace", async () => {
  expect(written['apps/kustomization.yml']).toBe(`${parent['apps/kustomization.yml']}  - web\n`);
  expect(await write(written, 'a.yaml', 'b.yaml')).toEqual(written);
  expect(await remove(written)).toEqual(parent);
});

it('drops a manifest that is no longer generated', async () => {
  expect(await write(written, 'a.yaml')).toEqual(await write(parent, 'a.yaml'));
});

it('does not list again what the user took off the list', async () => {
  const files = await write({ ...written, [list]: 'resources: [a.yaml]\n' }, 'a.yaml', 'b.yaml', 'c.yaml');
  expect(listResources(files[list])).toEqual(['a.yaml', 'c.yaml']);
});

it("keeps the user's own files when it is removed", async () => {
  const own = { 'apps/web/manifests/own.yaml': 'own: true\n' };
  const files = await remove({ ...written, ...own, [list]: 'resources: [a.yaml, b.yaml, own.yaml]\n' });
  expect(files).toEqual({ ...parent, ...own, [list]: 'resources: [own.yaml]\n' });
});
