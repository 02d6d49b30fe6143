import { expect, test } from 'vitest';
import { loadEntry } from '../../../src/plan/catalog/catalog.ts';
import { changesBetween, initialValues, problemsIn } from '../../../src/web/page/form/form-values.ts';
import { openCatalog } from '../../../src/workflows/catalog.ts';

const smtp = { host: 'mail.example.com', from: 'me@example.com', username: 'me' };
const form = {
  schema: loadEntry(openCatalog(), 'vaultwarden').schema,
  values: { smtp },
  secretPaths: [['smtp', 'password']],
};
const initial = initialValues(form) as any;

test('a stored secret is valid, and is sent only when it is replaced', () => {
  const moved = { smtp: { ...initial.smtp, port: 465 }, resources: { limits: { cpu: undefined } } };
  expect(problemsIn(form, moved)).toEqual(new Map());
  expect(changesBetween(initial, moved)).toEqual({ smtp: { port: 465 } });
  expect(changesBetween(initial, { smtp: { ...smtp, password: 'new' } })).toEqual({
    smtp: { password: 'new' },
  });
});

test('a group that is emptied is unset, and false and empty text are values', () => {
  const values = { smtp: { host: undefined }, signupsAllowed: false, variables: { EMPTY: '' } };
  expect(problemsIn(form, values)).toEqual(new Map());
  expect(changesBetween(initial, values)).toEqual({
    smtp: null,
    signupsAllowed: false,
    variables: { EMPTY: '' },
  });
});

test('each problem belongs to its field', () => {
  const values = {
    smtp: { port: 70000, username: 'me' },
    volumes: { data: { size: '2 GB' } },
    variables: { '1': 'x' },
  };
  expect(Object.fromEntries(problemsIn(form, values))).toEqual({
    smtp: 'Has username, so it needs password too.',
    'smtp.host': 'Fill this in.',
    'smtp.from': 'Fill this in.',
    'smtp.port': 'Must be at most 65535.',
    'volumes.data.size': 'Must be a size such as 500Mi, 10Gi or 2Ti.',
    'variables.1': 'This is not a name that can be used here.',
  });
});
