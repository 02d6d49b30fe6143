import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  addResources,
  emptyKustomization,
  listResources,
  removeResources,
} from '../../../src/formats/kustomization.ts';
import { runWith } from './awkward.ts';

const SHAPES = [
  emptyKustomization,
  'namespace: x\n',
  'namespace: x\nresources: ~ # none\n',
  'resources: []\n',
  'resources: [ ] # none\n',
  'Resources:\n-   a # first\n\n# end\nnamespace: x\n',
  '  resources:\n       - "./a"\n',
  'resources: [\na, # first\n]\n',
  'resources: &all\n- a\n',
  'crds: &none []\nresources: *none\n',
  '<<: {resources: [a]}\n',
  'commonAnnotations:\n  note: |\n    text\n',
  '{"namespace": "x"}\n',
  '{"namespace": "x", "resources": null}\n',
  '{\n\t"resources": [\n\t\t"a"\n\t]\n}\n',
];

const kustomizations = fc
  .tuple(
    fc.constantFrom(...SHAPES),
    fc.constantFrom('', '\ufeff', '---\n', '# note\n\n'),
    fc.constantFrom('', '...\n', '\n# end\n', '---\nresources: [other]\n'),
    fc.constantFrom('\n', '\r\n'),
    fc.boolean(),
  )
  .map(([shape, head, tail, lineBreak, trim]) => {
    const text = (head + shape + tail).replaceAll('\n', lineBreak);
    return trim ? text.trimEnd() : text;
  });

function built(text) {
  const objects = ['a', 'b', 'c'].map((name) => [
    name,
    `{apiVersion: v1, kind: Pod, metadata: {name: ${name}}}`,
  ]);
  const output = runWith({ ...Object.fromEntries(objects), 'kustomization.yaml': text }, [
    'kustomize',
    'build',
  ]);
  return output.match(/(?<= name: )\w/g) ?? [];
}

test('adding is idempotent, and removing gives back the bytes', () => {
  const property = fc.property(kustomizations, (text) => {
    const added = addResources(text, ['b', 'c']);
    expect(listResources(added)).toEqual([...listResources(text), 'b', 'c']);
    expect(addResources(added, ['./b', 'c/'])).toBe(added);
    expect(removeResources(removeResources(added, ['b']), ['c'])).toBe(text);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('kustomize builds what was added', () => {
  for (const text of [...SHAPES, ...fc.sample(kustomizations, { seed: 1, numRuns: 15 })]) {
    expect(built(addResources(text, ['b', 'c'])), text).toEqual([...built(text), 'b', 'c']);
  }
});

test('the first entry is one new line, and kustomize accepts a file that lost its last', () => {
  expect(addResources(emptyKustomization, ['a'])).toBe(`${emptyKustomization}  - a\n`);
  expect(built(removeResources('resources:\n- a\n', ['a']))).toEqual([]);
});
