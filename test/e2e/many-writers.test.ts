import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { type Lab, startLab } from '../lab/harness.ts';
import { makeSshKey } from './support/admin-key.ts';
import { runCrashing } from './support/crashes.ts';
import { testsEverything } from './support/everything.ts';
import { filesUnder } from './support/files-under.ts';
import { type HandCheckout, handCheckout } from './support/hand-checkout.ts';

let lab: Lab;
let machines: Record<string, string>[];
let platform: HandCheckout;
let home: HandCheckout;

const writers = testsEverything ? 20 : 5;
const many = (prefix) => Array.from({ length: writers }, (_, index) => `${prefix}${index}`);
const install = (name, ...more) => ['app', 'install', 'podinfo', '--env', 'home', '--name', name, ...more];

/** Starts them all, on two machines in turn: those on one machine share its cache. */
function atOnce(commands: string[][]) {
  return Promise.all(
    commands.map((args, index) => runCrashing(lab, args, { share: 0, env: machines[index % 2] })),
  );
}

async function expectAllToLand(repo: HandCheckout, commands: string[][], list: string[], names: string[]) {
  const before = await repo.subjects();
  const startedAt = performance.now();
  const runs = await atOnce(commands);
  const pushes = runs.map(
    ({ points }) => points.filter((point) => /^before push to \S+ (Create|Install)/.test(point)).length,
  );
  const seconds = ((performance.now() - startedAt) / 1000).toFixed(1);
  console.info(`${commands[0].slice(0, 2).join(' ')}: ${seconds} s; tries at a push: ${pushes.join(' ')}`);

  expect(runs.filter(({ exitCode }) => exitCode !== 0).map(({ stderr }) => stderr)).toEqual([]);
  // After a forced push, this pull would have made a merge commit.
  expect(await repo.subjects()).toHaveLength(before.length + names.length);
  await repo.git('fsck', '--strict');
  for (const env of machines) {
    const listed = JSON.parse(await lab.output(['pcloud', ...list, '-o', 'json'], { env }));
    expect(listed).toEqual(
      expect.arrayContaining(names.map((name) => expect.objectContaining({ name, phase: 'Ready' }))),
    );
  }
}

// A lab of its own, since so many tenants and apps would slow every other test.
beforeAll(async () => {
  lab = await startLab();
  await lab.output(['pcloud', 'bootstrap', '--admin-priv-key', await makeSshKey(lab, 'rsa')]);
  await lab.output(['pcloud', 'env', 'create', 'home']);
  const other = join(lab.paths.folder, 'other-home');
  cpSync(join(lab.paths.home, '.config'), join(other, '.config'), { recursive: true });
  machines = [lab.paths.home, other].map((HOME) => ({
    HOME,
    XDG_CONFIG_HOME: join(HOME, '.config'),
    XDG_CACHE_HOME: join(HOME, '.cache'),
  }));
  [platform, home] = await Promise.all([handCheckout(lab), handCheckout(lab, 'home')]);
});
afterAll(() => lab?.stop());

test('bootstrap makes a given RSA key the admin key', () => {
  const [type, key] = readFileSync(join(lab.paths.home, 'id_rsa.pub'), 'utf8').split(' ');
  expect(platform.read('access.yaml')).toContain(`${type} ${key}`);
});

test('writers that want the same thing under one name all succeed, with one commit', async () => {
  const before = [await platform.subjects(), await home.subjects()];
  const vault = ['app', 'install', 'vaultwarden', '--env', 'home'];
  const runs = await atOnce([...Array(3).fill(['env', 'create', 'twin']), ...Array(3).fill(vault)]);
  expect(runs.filter(({ exitCode }) => exitCode !== 0).map(({ stderr }) => stderr)).toEqual([]);
  expect(await platform.subjects()).toEqual([...before[0], 'Create the environment twin']);
  expect(await home.subjects()).toEqual([...before[1], expect.stringContaining('Install vaultwarden')]);
});

test('of writers that want different things under one name, one wins and the other is told', async () => {
  const wishes = ['one', 'two'];
  const runs = await atOnce([
    ...wishes.map((wish) => ['env', 'create', 'rival', '--domain', `${wish}.test`]),
    ...wishes.map((wish) => install('rival', '--set', `message=${wish}`)),
  ]);
  const winnerOf = (pair) => {
    expect(pair.map(({ exitCode }) => exitCode).sort()).toEqual([0, 1]);
    expect(pair.find(({ exitCode }) => exitCode === 1).stderr).toMatch(/"rival".* already exists/);
    return wishes[pair.findIndex(({ exitCode }) => exitCode === 0)];
  };
  await Promise.all([platform.pull(), home.pull()]);
  expect(await platform.git('grep', '-h', '^domain:', '--', 'environments/rival')).toContain(
    winnerOf(runs.slice(0, 2)),
  );
  expect(home.read('apps/rival/config.yaml')).toContain(`message: ${winnerOf(runs.slice(2))}`);
});

test.each([
  ['deleted', (file) => rmSync(file)],
  ['cut', (file) => writeFileSync(file, readFileSync(file).subarray(0, 100))],
  ['corrupt', (file) => writeFileSync(file, readFileSync(file).fill(7, 90, 150))],
])('a %s cache heals itself', async (name, damage) => {
  const cache = join(lab.paths.home, '.cache/pcloud/git');
  const files = filesUnder(cache);
  expect(files).not.toEqual([]);
  files.forEach(damage);
  const damaged = filesUnder(cache).map((file) => readFileSync(file, 'hex'));
  await lab.output(['pcloud', ...install(name)]);
  const firstPacks = filesUnder(cache).filter((file) => file.endsWith('/0.objects'));
  expect(firstPacks.filter((file) => !damaged.includes(readFileSync(file, 'hex')))).toHaveLength(2);
});

test(`${writers} app installs at once in one environment all land`, async () => {
  const names = many('app');
  await expectAllToLand(
    home,
    names.map((name) => install(name)),
    ['app', 'list', '--env', 'home'],
    names,
  );
});

test(`${writers} env creates at once all land`, async () => {
  const names = many('tenant');
  await expectAllToLand(
    platform,
    names.map((name) => ['env', 'create', name]),
    ['env', 'list'],
    names,
  );
});
