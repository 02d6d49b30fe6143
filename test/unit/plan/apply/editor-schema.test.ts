import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Validator } from '@cfworker/json-schema';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { publishedSchema } from '../../../../src/workflows/apply/schemas.ts';

const problems = (schema, text) => new Validator(JSON.parse(schema), '7').validate(parse(text)).errors;

// `npm test -- editor-schema --update` writes them again.
test.each(['config', 'cluster', 'environment', 'fleet'] as const)(
  'the published %s schema is current',
  async (name) => {
    await expect(publishedSchema(name)).toMatchFileSnapshot(`../../../../docs/schemas/${name}.schema.json`);
  },
);

const examples = readdirSync('environments', { recursive: true, encoding: 'utf8' }).filter((path) =>
  path.endsWith('.yaml'),
);

test.each(examples)('%s fits the schema that it names, with its optional lines too', (example) => {
  const path = join('environments', example);
  const text = readFileSync(path, 'utf8');
  const schema = readFileSync(
    join(dirname(path), /^# yaml-language-server: \$schema=(.*)/.exec(text)![1]!),
    'utf8',
  );
  expect(problems(schema, text)).toEqual([]);
  expect(problems(schema, example.includes('pcloud') ? text.replace(/^#(?=\w| {2}\w)/gm, '') : text)).toEqual(
    [],
  );
});

test.each([
  ['podinfo:', true],
  ['a: {}', true],
  ['podinfo: {values: {message: hi}}', true],
  ['podinfo: {values: {mesage: hi}}', false],
  ['a: {app: podinfo, values: {mesage: hi}}', false],
  ['a: {app: vaultwarden, values: {smtp: {password: x}}}', false],
  ['podinfo: {chart: a/b, values: {anything: 1}}', true],
  ['a: {app: podinfo, catalog: ./mine, values: {anything: 1}}', true],
  ['a: {image: nginx, values: {port: eighty}}', false],
])('an editor takes %s for valid: %s', (app, isValid) => {
  expect(problems(publishedSchema('environment'), `name: a\napps:\n  ${app}`).length === 0).toBe(isValid);
});
