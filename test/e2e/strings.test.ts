import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { type Lab, sharedLab } from '../lab/harness.ts';
import { awkward, texts } from '../unit/plan/catalog/awkward-texts.ts';
import { visit } from './support/visit.ts';

let lab: Lab;
let ca: string;
const install = (name, ...flags) =>
  lab.output(['pcloud', 'app', 'install', 'podinfo', '--env', 'strings', '--name', name, ...flags]);
const variablesOf = async (name) => (await visit(lab, `${name}.strings.lab.test`, ca)).env;
const named = (prefix, values) =>
  Object.fromEntries(values.map((text, index) => [`${prefix}${index}`, text]));

beforeAll(async () => {
  lab = await sharedLab();
  await lab.output(['pcloud', 'env', 'create', 'strings']);
  ca = await lab.output(['pcloud', 'ca']);
});

test('plain and secret strings in a file reach the pod as they were written', async () => {
  const values = [...awkward, ...fc.sample(texts, { seed: 2, numRuns: 200 })];
  const [variables, secretVariables] = [named('PLAIN', values), named('SECRET', values)];
  writeFileSync(join(lab.paths.work, 'strings.json'), JSON.stringify({ variables, secretVariables }));
  await install('from-file', '-f', 'strings.json');
  expect(await variablesOf('from-file')).toMatchObject({ ...variables, ...secretVariables });
});

test('so do strings given with --set, whatever type they look like', async () => {
  const variables = named('V', [...awkward, 'true', 'a,b', 'a=b', '[1]', '{a: 1}']);
  const flags = Object.entries(variables).flatMap(([name, text]) => ['--set', `variables.${name}=${text}`]);
  await install('from-flags', '--set', 'message=0123', ...flags);
  expect(await variablesOf('from-flags')).toMatchObject({ ...variables, PODINFO_UI_MESSAGE: '0123' });
});
