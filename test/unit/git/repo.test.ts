import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { Duplex } from 'node:stream';
import { afterAll, beforeAll, beforeEach, expect, test, vi } from 'vitest';
import { cloneCheckout } from '../../../src/git/checkout.ts';
import { Repo } from '../../../src/git/repo.ts';
import { SoftServe } from '../../../src/soft-serve/soft-serve.ts';
import { generateSshKey, knownHostsLine } from '../../../src/ssh/keys.ts';
import { git, run, startServer } from '../soft-serve/server.ts';

let server, admin, name, cacheFolder, repo;
let repoCount = 0;
const author = { name: 'Zoë <x>\nparent 1', email: 'zoe@lab.test' };

beforeAll(async () => {
  server = await startServer();
  admin = server.connect();
}, 60_000);
afterAll(() => server.stop());
beforeEach(async () => {
  name = `pcloud/env${repoCount++}`;
  cacheFolder = join(server.folder, 'cache', name);
  await new SoftServe(admin).apply({ type: 'private-repo', repo: name });
  repo = open();
});

const open = (options = {}) => new Repo({ connection: admin, name, branch: 'main', cacheFolder, ...options });
const onServer = (...args: string[]) => git(server.repoPath(name), ...args);
const cacheFiles = () =>
  readdirSync(cacheFolder).flatMap((key) =>
    readdirSync(join(cacheFolder, key)).map((file) => join(cacheFolder, key, file)),
  );

function commit(base, files: Record<string, string | null>, target = repo, more = {}) {
  const edits = new Map(
    Object.entries(files).map(([path, text]) => [path, text === null ? null : Buffer.from(text)]),
  );
  return target.commit({ base, edits, message: Object.keys(files).join(' '), author, ...more });
}

async function checkout(hostKey = server.address.hostKey) {
  const home = join(server.folder, `it's a "100%d" $HOME \\ ${repoCount++}`);
  mkdirSync(home);
  const [identityFile, knownHostsFile, folder] = ['key', 'hosts', 'work'].map((each) => join(home, each));
  writeFileSync(identityFile, server.admin.privateKey, { mode: 0o600 });
  writeFileSync(knownHostsFile, knownHostsLine({ ...server.address, hostKey }));
  const url = `ssh://git@127.0.0.1:${server.address.port}/${name}`;
  await cloneCheckout({ url, folder, branch: 'main', identityFile, knownHostsFile });
  return folder;
}

test('an empty repo has no head, and a missing one is neither read nor created', async () => {
  expect((await repo.fetch()).head).toBeUndefined();
  await expect(open({ name: 'none' }).fetch()).rejects.toMatchObject({ code: 'not-found' });
  await expect(commit(undefined, { a: '' }, open({ name: 'none' }))).rejects.toMatchObject({
    code: 'not-found',
  });
  expect(await run(admin, 'repo list')).not.toContain('none');
});

test('reads back files and history as git does', async () => {
  const onAccepted = vi.fn();
  const first = await commit(undefined, { 'a/b/c': '1', 'a.b': '2', 'a/é': '', 'gone/x': 'old' });
  const second = await commit(first, { 'gone/x': null, 'a/b/c': '3', absent: null }, repo, { onAccepted });
  expect(onAccepted.mock.calls).toEqual([[second]]);
  expect(await commit(second, { 'a.b': '2' })).toBe(second);
  await onServer('fsck', '--strict');

  const fresh = open({ cacheFolder: `${cacheFolder}-other` });
  expect([await fresh.contains(second, first), await fresh.contains(first, second)]).toEqual([true, false]);
  expect(await fresh.contains('1'.repeat(40), first)).toBe(false);
  const files = await fresh.fetch();
  expect(await files.filesUnder('')).toEqual(['a.b', 'a/b/c', 'a/é']);
  expect([await files.folders(''), await files.filesUnder('a/b')]).toEqual([['a'], ['a/b/c']]);
  expect([await files.read('a'), await files.read('gone/x')]).toEqual([undefined, undefined]);
  expect(`${await files.readLastKnown('gone/x')} ${await fresh.at(first).read('a/b/c')}`).toBe('old 1');
  expect(await fresh.changedPaths(first, second)).toEqual(['a/b/c', 'gone/x']);
  expect(await fresh.log({ from: second, limit: 1 })).toMatchObject([{ id: second, parents: [first] }]);
  expect(await fresh.log({ from: second, path: 'a.b' })).toMatchObject([
    { author: { name: 'Zoë xparent 1' } },
  ]);
  expect(await fresh.resolve(first.slice(0, 7))).toBe(first);
  await expect(fresh.resolve('0'.repeat(12))).rejects.toMatchObject({ code: 'not-found' });
});

test('refuses a path that git cannot hold, or that would displace other files', async () => {
  const base = await commit(undefined, { 'folder/file': '' });
  for (const path of ['../x', '/x', 'a/.Git/config']) {
    await expect(commit(base, { [path]: '' })).rejects.toMatchObject({ code: 'invalid-input' });
  }
  for (const path of ['folder', 'folder/file/x']) {
    await expect(commit(base, { [path]: '' })).rejects.toMatchObject({ code: 'merge-conflict' });
  }
  expect(await onServer('rev-parse', 'main')).toBe(base);
});

test("plain git works in a checkout, and the user's files keep their modes", async () => {
  const first = await commit(undefined, { 'run.sh': 'a' });
  const folder = await checkout();
  chmodSync(join(folder, 'run.sh'), 0o755);
  symlinkSync('run.sh', join(folder, 'link'));
  await git(folder, 'add', '.');
  await git(folder, 'update-index', '--add', '--cacheinfo', `160000,${'1'.repeat(40)},module`);
  await git(folder, 'commit', '-m', 'By hand');
  await git(folder, 'push');

  await expect(commit(first, { late: '' })).rejects.toMatchObject({ code: 'lost-race' });
  await commit((await repo.fetch()).head, { 'run.sh': 'b' });
  await git(folder, 'pull');
  expect(readFileSync(join(folder, 'link'), 'utf8')).toBe('b');
  expect((await onServer('ls-tree', 'main')).match(/^\d+/gm)).toEqual(['120000', '160000', '100755']);
  await expect(checkout(generateSshKey('other').publicKey)).rejects.toMatchObject({
    code: 'host-key-changed',
  });
});

test('racing writers that share a cache all land, and packs do not pile up', async () => {
  const writers = Array.from({ length: 6 }, async (_, writer) => {
    const own = open({ connection: server.connect() });
    for (let landed = 0; landed < 4;) {
      await commit((await own.fetch()).head, { [`${writer}/${landed}`]: 'x' }, own).then(
        () => landed++,
        (error) => expect(error).toMatchObject({ code: 'lost-race' }),
      );
    }
  });
  await Promise.all(writers);
  expect(await (await open().fetch()).filesUnder('')).toHaveLength(24);
  expect(await onServer('rev-list', '--count', 'main')).toBe('24');
  expect(cacheFiles().length).toBeLessThanOrEqual(17);
}, 120_000);

test('a cache that is damaged or deleted heals, even during a command', async () => {
  const head = await commit(await commit(undefined, { a: '1' }), { b: '2' });
  for (const damage of [(bytes) => bytes.subarray(0, 50), (bytes) => bytes.fill(7, bytes.length - 40)]) {
    const [file] = cacheFiles();
    const damaged = damage(readFileSync(file));
    writeFileSync(file, damaged);
    expect(String(await (await open().fetch()).read('a'))).toBe('1');
    expect(readFileSync(file)).not.toEqual(damaged);
  }
  const running = open();
  await running.fetch();
  rmSync(cacheFolder, { recursive: true });
  expect(await running.at(await commit(head, { c: '3' }, running)).filesUnder('')).toEqual(['a', 'b', 'c']);
});

test('follows a server that was restored to an older commit', async () => {
  const first = await commit(undefined, { a: '1' });
  await commit(first, { lost: '2' });
  await onServer('update-ref', 'refs/heads/main', first);
  await commit((await repo.fetch()).head, { b: '3' });
  expect(await (await open().fetch()).filesUnder('')).toEqual(['a', 'b']);
});

test('a push that lands just before the connection drops is made once', async () => {
  const base = await commit(undefined, { a: '1' });
  let drops = 0;
  const ref = join(server.repoPath(name), 'refs/heads/main');
  const hasLanded = () => !readFileSync(ref, 'utf8').includes(base);
  const dial = async (host, port) => {
    const socket = connect(port, host);
    const link = new Duplex({ read() {}, write: (chunk, _, done) => void socket.write(chunk, done) });
    socket.on('data', (chunk) => {
      if (drops > 0 || !hasLanded()) return link.push(chunk);
      drops++;
      link.destroy();
    });
    socket.on('error', () => link.destroy());
    return link.on('close', () => socket.destroy());
  };
  const id = await commit(base, { b: '2' }, open({ connection: server.connect(undefined, { dial }) }));
  expect(drops).toBe(1);
  expect(await onServer('rev-list', 'main')).toBe(`${id}\n${base}`);
});

test('reads and pushes outlast a restart of the server', async () => {
  const base = await commit(undefined, { a: '1' });
  const transfers = Promise.all([
    commit(base, { b: '2' }),
    open({ cacheFolder: `${cacheFolder}-other` }).fetch(),
  ]);
  await server.kill();
  await server.start();
  const [id, files] = await transfers;
  expect([await onServer('rev-parse', 'main'), String(await files.read('a'))]).toEqual([id, '1']);
});

test('a key that may only read is told so', async () => {
  const key = generateSshKey('reader');
  const soft = new SoftServe(admin);
  await soft.apply({ type: 'user', user: 'reader', publicKeys: [key.publicKey] });
  await soft.apply({ type: 'grant', repo: name, user: 'reader', access: 'read-only' });
  const pushing = commit(undefined, { a: '' }, open({ connection: server.connect(key) }));
  await expect(pushing).rejects.toMatchObject({ code: 'forbidden' });
});

test('a later command summarises only the folders that have changed', async () => {
  const summarised = async () => {
    const files = await open().fetch();
    const read = [];
    const texts = await files.summaries('list', async (name) => {
      read.push(name);
      return (await files.read(`list/${name}/text`))?.toString();
    });
    return [read, Object.fromEntries(texts)];
  };
  const base = await commit(undefined, { 'list/a/text': '1', 'list/b/text': '1', 'list/c/text': '1' });
  expect(await summarised()).toEqual([['a', 'b', 'c'], { a: '1', b: '1', c: '1' }]);
  await commit(base, { 'list/b/text': '2', 'list/c/text': null });
  expect(await summarised()).toEqual([['b'], { a: '1', b: '2' }]);
  const memo = readdirSync(cacheFolder).find((file) => file.endsWith('.json'));
  writeFileSync(join(cacheFolder, memo), '{"cut');
  expect(await summarised()).toEqual([['a', 'b'], { a: '1', b: '2' }]);
});
