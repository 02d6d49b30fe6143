import fc from 'fast-check';
import { expect, test } from 'vitest';
import { renderYamlTemplate } from '../../../src/formats/template.ts';
import { parseYaml } from '../../../src/formats/yaml.ts';
import { awkwardText } from './awkward.ts';

test('text stays text in every position', () => {
  const source =
    'a: {{x}}\nb: [{{{x}}}, {{concat x "!"}}]\nc: {{block m 2}}\nd: {{#text}}\n  k={{x}}\n{{/text}}\ne: 1\n';
  for (const x of fc.sample(awkwardText, { seed: 1, numRuns: 300 })) {
    const expected = { a: x, b: [x, `${x}!`], c: { x }, d: `k=${x}\n`, e: 1 };
    expect(parseYaml(renderYamlTemplate(source, { x, m: { x } }))).toEqual(expected);
  }
});

test('a missing value can be tested but not printed', () => {
  expect(renderYamlTemplate('{{#if a.b}}x{{else}}y{{/if}}', {})).toBe('y');
  expect(() => renderYamlTemplate('a: {{a.b}}', {})).toThrow('a.b is missing');
});

test.each(['a: "{{x}}"', 'a: {{x}}-data', 'a: {{x}}{{x}}'])('%s is refused', (source) => {
  expect(() => renderYamlTemplate(source, { x: 'x' })).toThrow('whole YAML value');
});
