import { expect, test } from 'vitest';
import { outlineOf } from '../../../../src/plan/apps/chart-schema.ts';
import { withInput } from '../../../../src/plan/apps/value-input.ts';
import { noValues, stillUsable } from '../../../../src/plan/apps/values.ts';
import { askingForMissing } from '../../../../src/workflows/apps/ask-values.ts';
import { loadSource } from '../../../../src/workflows/apps/sources.ts';
import { catalogSource, chartSource } from './targets.ts';

const vaultwarden = await catalogSource('vaultwarden');
const file = (text) => ({ name: 'values.yaml', bytes: Buffer.from(text) });

test('a file may hold a secret, and flags win over it', () => {
  const files = [file('smtp: {host: a, password: hunter2}')];
  expect(withInput(vaultwarden, noValues, { files, assignments: ['smtp.host=b'] })).toEqual({
    plain: { smtp: { host: 'b' } },
    secret: { smtp: { password: 'hunter2' } },
  });
});

test('a user name from --set and its password from --set-secret go together', () => {
  const input = { assignments: ['smtp.username=me'], secrets: [{ key: 'smtp.password', value: '1234' }] };
  expect(withInput(vaultwarden, noValues, input)).toEqual({
    plain: { smtp: { username: 'me' } },
    secret: { smtp: { password: '1234' } },
  });
});

test.each(['smtp.password=hunter2', 'SMTP.Password=hunter2', 'smtp={"password":"hunter2"}'])(
  '--set %s is refused',
  (text) => {
    expect(() => withInput(vaultwarden, noValues, { assignments: [text] })).toThrow(
      /^smtp.password is a secret(?!.*hunter2)/i,
    );
  },
);

test('a value that would be rendered as plain text cannot be given as a secret', () => {
  const secrets = [{ key: 'variables.KEY', value: 'hunter2' }];
  expect(() => withInput(vaultwarden, noValues, { secrets })).toThrow('is not a secret value');
});

test('--unset leaves no empty map, and names a key that does not exist', () => {
  const present = { plain: { variables: { A: '1' }, tag: '1' }, secret: { secretVariables: { B: '2' } } };
  const unset = ['variables.A', 'secretVariables.B', 'host'];
  expect(withInput(vaultwarden, present, { unset })).toEqual({ plain: { tag: '1' }, secret: {} });
  expect(() => withInput(vaultwarden, present, { unset: ['tga'] })).toThrow('no value tga');
});

test("a chart's secrets are found by mark, by schema and by name", () => {
  const schema = {
    properties: { licence: { $ref: '#/$defs/hidden' } },
    $defs: { hidden: { writeOnly: true } },
  };
  const values = file(`
licence: L
db: {password: P, existingSecret: mine, user: me}
env: [{name: API_TOKEN, value: T}]
args: [fast]`);
  const input = { files: [values], secrets: [{ key: 'db.pin', value: '1234' }] };
  expect(withInput(chartSource(outlineOf(JSON.stringify(schema))), noValues, input)).toEqual({
    plain: { db: { existingSecret: 'mine', user: 'me' }, args: ['fast'] },
    secret: { licence: 'L', db: { password: 'P', pin: '1234' }, env: [{ name: 'API_TOKEN', value: 'T' }] },
  });
});

test('a kept secret value comes back only where it makes sense', () => {
  const kept = { smtp: { password: 'a' }, secretVariables: { KEY: 'b' } };
  expect(stillUsable(vaultwarden, kept, {})).toEqual({ secretVariables: { KEY: 'b' } });
  expect(stillUsable(vaultwarden, kept, { smtp: { host: 'h', from: 'f', username: 'u' } })).toEqual(kept);
});

test('a missing value is asked for once, and a secret one without echo', async () => {
  const properties = { port: { type: 'integer' }, pin: { type: 'string', writeOnly: true } };
  const source = chartSource({ properties, required: ['port', 'pin'] });
  const asked: unknown[] = [];
  const ask = async (question, { secret }) => String(asked.push([question, secret]));
  const complete = askingForMissing({ ask } as any);
  await complete(source, noValues);
  expect(await complete(source, noValues)).toEqual({ plain: { port: 1 }, secret: { pin: '2' } });
  expect(asked).toEqual([
    ['port:', false],
    ['pin:', true],
  ]);
});

test("a chart's URL with a password is a secret", () => {
  const assignments = ['db=postgres://me:hunter2@db/app', 'site=https://example.org:8443/@me'];
  expect(Object.keys(withInput(chartSource(), noValues, { assignments }).secret)).toEqual(['db']);
});

test('without a schema, a number that would lose digits and a tag stay text', () => {
  const input = { files: [file('a: 1.10\nb: 0644\nc: 3\nd: 0.5')], assignments: ['image.tag=20240101'] };
  expect(withInput(chartSource(), noValues, input).plain).toEqual({
    a: '1.10',
    b: '0644',
    c: 3,
    d: 0.5,
    image: { tag: '20240101' },
  });
});

test('a new image with a tag wins over a tag that was set earlier', async () => {
  const source = await (await loadSource({} as any, { kind: 'image' })).sourceFor('web');
  const present = { plain: { image: 'web:1', tag: '2' }, secret: {} };
  const tagAfter = (...assignments) => withInput(source, present, { assignments }).plain.tag;
  expect(tagAfter('image=web:3')).toBeUndefined();
  expect(tagAfter('image=mirror.test:5000/web')).toBe('2');
  expect(tagAfter('image=web:3', 'tag=4')).toBe('4');
});
