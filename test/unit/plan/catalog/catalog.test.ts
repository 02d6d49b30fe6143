import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { listCatalog, loadEntry, searchCatalog } from '../../../../src/plan/catalog/catalog.ts';
import { openCatalog } from '../../../../src/workflows/catalog.ts';
import { render } from './rendering.ts';

const appFile = 'description: Mine\nimage: {repository: mine, tag: 1.10}\n';

function ownFolder(name, files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'pcloud-catalog-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  mkdirSync(join(folder, name));
  writeFileSync(join(folder, 'README'), '');
  for (const [file, text] of Object.entries({
    'app.yaml': appFile,
    'values.yaml.hbs': 'port: 80',
    ...files,
  })) {
    if (text !== undefined) writeFileSync(join(folder, name, file), text);
  }
  return folder;
}

it('searches names, descriptions and keywords', () => {
  const found = (word) => searchCatalog(openCatalog(), word).map(({ name }) => name);
  expect(['KUMA', 'bitwarden', 'vpn', 'zzz'].map(found)).toEqual([
    ['uptime-kuma'],
    ['vaultwarden'],
    ['headscale'],
    [],
  ]);
});

it.each([
  ['jelyfin', 'jellyfin'],
  ['synapse', 'matrix'],
  ['../apps/podinfo', 'podinfo'],
])('suggests an app for %s', (typed, meant) => {
  expect(() => loadEntry(openCatalog(), typed)).toThrow(`did you mean ${meant}?`);
});

it("adds the user's apps, which win by name", () => {
  expect(listCatalog(openCatalog(ownFolder('mine')))).toHaveLength(listCatalog(openCatalog()).length + 1);
  const { chartValues } = render(loadEntry(openCatalog(ownFolder('podinfo')), 'podinfo'));
  expect(chartValues).toMatchObject({ image: 'mine:1.10', port: 80 });
});

it('refuses a catalog folder without apps', () => {
  const folder = ownFolder('mine');
  expect(() => openCatalog(join(folder, 'mine'))).toThrow('holds no app');
  expect(() => openCatalog(join(folder, 'README'))).toThrow('not a folder');
});

it.each([
  [{ 'app.yaml': `${appFile}volume: {}` }, /mine\/app.yaml.*3.*did you mean volumes/],
  [{ 'app.yaml': `${appFile}fixedValues: [name]` }, 'name is not a value'],
  [{ 'app.yaml': `${appFile}web: false\nfirstVisitorIsAdmin: true` }, 'need a host'],
  [
    { 'app.yaml': `${appFile}generatedSecrets: {key: {description: A key}}` },
    'secrets.yaml.hbs: the file is missing',
  ],
  [{ 'schema.json': '{' }, 'mine/schema.json: '],
  [{ 'schema.json': '[]' }, 'mine/schema.json: '],
  [{ 'schema.json': '{"properties": {"host": {}}}' }, 'defines the value host itself'],
  [{ 'schema.json': '{"properties": {"a": {"$ref": "#/b"}}}' }, '$ref is not supported'],
  [{ 'schema.json': '{"properties": {"a": {"pattern": "("}}}' }, 'Invalid regular expression'],
  [{ 'schema.json': '{"properties": {"a": {"type": "integer", "default": "x"}}}' }, 'in its defaults'],
  [{ 'values.yaml.hbs': undefined }, 'values.yaml.hbs: the file is missing'],
  [{ 'values.yaml.hbs': 'port: {{values.port}}' }, 'values.port is missing'],
  [{ 'values.yaml.hbs': 'port: 80\nhealth: {pth: /}' }, 'did you mean health.path'],
  [{ 'values.yaml.hbs': 'port: 80\ningress: {}' }, 'unknown key ingress'],
  [{ 'secrets.yaml.hbs': 'variable: {}' }, 'mine/secrets.yaml.hbs: unknown key variable'],
])('names the fault in %j', (files, cause) => {
  expect(() => render(loadEntry(openCatalog(ownFolder('mine', files)), 'mine'))).toThrow(cause);
});
