import { describe, expect, test } from 'vitest';
import { toYaml } from '../../../../src/formats/yaml.ts';
import { appDifference } from '../../../../src/plan/apply/difference.ts';
import { readEnvironmentFile } from '../../../../src/plan/apply/environment-file.ts';
import { fileDataOf } from '../../../../src/plan/apply/export.ts';
import { wantedApp } from '../../../../src/plan/apply/wanted-values.ts';
import { noValues } from '../../../../src/plan/apps/values.ts';
import { catalogSource, chartSource } from '../apps/targets.ts';

const read = (text) => readEnvironmentFile('home.yaml', Buffer.from(text));

/** The only app of a file. Each reference stands for the text `from NAME`. */
function appIn(text, source, present = noValues) {
  const file = read(text);
  const [name, entry] = [...file.apps][0]!;
  const secrets = new Map(
    Object.entries<any>(entry.secrets ?? {}).map(([key, to]) => [key, to.env && `from ${to.env}`]),
  );
  const values = file.valuesFor(new Map([[name, source]])).get(name)!;
  return wantedApp(
    { name, source, values, secrets, placeOf: (path) => file.placeOf(['apps', name, ...path]) },
    present,
  );
}

const fileWith = (...lines) =>
  ['name: home', 'apps:', '  a:', ...lines.map((line) => `    ${line}`)].join('\n');
const [podinfo, vaultwarden] = await Promise.all(['podinfo', 'vaultwarden'].map(catalogSource));
const smtp = 'values: {smtp: {host: h, from: f, username: u}}';

describe('reading', () => {
  test("an app's own schema types its values", () => {
    const text = fileWith('values:', '  tag: 1.10', '  message: no', '  variables: {ZIP: 007}');
    expect(appIn(text, podinfo).values.plain).toEqual({
      tag: '1.10',
      message: 'no',
      variables: { ZIP: '007' },
    });
  });

  test('a name alone is an app', () => {
    expect([...read('name: home\napps:\n  podinfo:\n').apps]).toEqual([['podinfo', {}]]);
  });

  test.each([
    ['name: home\nap: {}', 'home.yaml:2: unknown key ap; did you mean apps?'],
    ['\nname: kube-system', 'home.yaml:2: the environment name "kube-system" is reserved'],
    ['name: home\napps:\n  My_App:', 'home.yaml:3: "My_App" is not a valid app name'],
    ['name: home\napps: [podinfo]', 'home.yaml:2: apps must be a map'],
    [fileWith('app: podinfo', 'image: x'), 'home.yaml:3: a: app and image are both given'],
    [fileWith('version: 1.2.3'), 'home.yaml:3: a: version goes with chart'],
    [fileWith('chart: a/b', 'version: ^1.0.0'), 'home.yaml:5: apps.a.version is not valid'],
    [fileWith('values:', '  mesage: hi'), 'home.yaml:5: unknown key apps.a.values.mesage; did you mean'],
    [fileWith('secrets: {message: {env: A}}'), 'home.yaml:4: message is not a secret value'],
    [fileWith('secrets: {secretVariables.A: stored}'), 'home.yaml:4: this environment has no stored'],
  ])('%j is refused', (text, cause) => {
    expect(() => appIn(text, podinfo)).toThrow(cause);
  });

  test('a missing value is named with the line of its map', () => {
    expect(() => appIn(fileWith('values:', '  smtp: {host: h}'), vaultwarden)).toThrow(
      'home.yaml:5: smtp.from is required',
    );
  });
});

describe('secrets', () => {
  test.each([
    [vaultwarden, 'values: {smtp: {password: hunter2}}'],
    [vaultwarden, 'secrets: {smtp.password: hunter2}'],
    [vaultwarden, 'values: {secretVariables: {A: hunter2}}'],
    [chartSource(), 'values: {auth: {rootPassword: hunter2}}'],
    [chartSource(), 'values: {env: [{name: DB_PASSWORD, value: hunter2}]}'],
  ])('one in clear is refused and not echoed: %#', (source, line) => {
    expect(() => appIn(fileWith(line), source)).toThrow(/^home\.yaml:4: (?!.*hunter2)/s);
  });

  test('one that is left out stays, until what it belongs to goes', () => {
    const { values } = appIn(fileWith(smtp, 'secrets: {smtp.password: {env: A}}'), vaultwarden);
    expect(values.secret).toEqual({ smtp: { password: 'from A' } });
    expect(appIn(fileWith(smtp), vaultwarden, values).values).toEqual(values);
    expect(appIn(fileWith(), vaultwarden, values).values).toEqual(noValues);
  });

  test("a reference fills in a chart's list, which is never replaced without it", () => {
    const list = 'values: {env: [{name: A}]}';
    const text = fileWith(list, "secrets: {'env[0].value': {env: A}}");
    const { values } = appIn(text, chartSource());
    expect(values).toEqual({ plain: {}, secret: { env: [{ name: 'A', value: 'from A' }] } });
    expect(appIn(text, chartSource(), values).values).toEqual(values);
    expect(() => appIn(fileWith(list), chartSource(), values)).toThrow('env holds a secret');
  });

  test('a difference says that one changes, and shows neither', () => {
    const [before, after] = ['A', 'B'].map((env) =>
      appIn(fileWith(smtp, `secrets: {smtp.password: {env: ${env}}}`), vaultwarden),
    );
    expect(appDifference('home', before, before)).toBe('');
    expect(appDifference('home', before, after)).toMatch(/^\+ +smtp\.password: .*\(new secret\)/m);
    expect(appDifference('home', before, after)).not.toMatch(/from [AB]/);
  });
});

test('a value that is left out goes back to its default, but for the tag', () => {
  const present = { plain: { tag: '9.9.9', message: 'hi' }, secret: {} };
  expect(appIn(fileWith(), podinfo, present).values.plain).toEqual({ tag: '9.9.9' });
});

test('an export reads back as the same values, with no secret in it', () => {
  const plain = { a: 'no', b: '1.10', c: 1.1, d: [{ e: '010' }, null], 'f.g': {}, h: '' };
  const values = { plain, secret: { 'x.y': { 'an odd key': 'hunter2' }, list: [{ token: 'hunter2' }] } };
  const source = chartSource();
  const text = toYaml(fileDataOf({ name: 'home' }, [{ name: 'a', source, values }]));
  expect(text).not.toContain('hunter2');
  expect(appIn(text, source, values).values).toEqual(values);
});
