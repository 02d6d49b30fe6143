import { afterAll, beforeAll, expect, test } from 'vitest';
import { Repo } from '../../../src/git/repo.ts';
import { SoftServe } from '../../../src/soft-serve/soft-serve.ts';
import { generateSshKey, parsePublicKey } from '../../../src/ssh/keys.ts';
import { run, startServer } from './server.ts';

let server, admin, soft;
beforeAll(async () => {
  server = await startServer();
  admin = server.connect();
  soft = new SoftServe(admin);
}, 60_000);
afterAll(() => server.stop());

async function addUser(user: string) {
  const key = generateSshKey(user);
  await soft.apply({ type: 'user', user, publicKeys: [key.publicKey] });
  return server.connect(key);
}

const code = (code: string, text = '') => ({ code, message: expect.stringContaining(text) });

test('whoami tells a known key from one that merely got in', async () => {
  expect(await soft.whoami()).toMatchObject({ name: 'admin', admin: true });
  await expect(new SoftServe(server.connect(generateSshKey('x'))).whoami()).rejects.toMatchObject(
    code('forbidden'),
  );
});

test('20 callers set up and take down the same repo, user and grant at once', async () => {
  const key = generateSshKey('flux');
  const callers = Array.from({ length: 20 }, () => new SoftServe(server.connect()));
  const everyone = (...effects) =>
    Promise.all(callers.flatMap((each) => effects.map((one) => each.apply(one))));
  const [repo, user] = ['pcloud/home', 'flux'];

  await everyone(
    { type: 'private-repo', repo },
    { type: 'user', user, publicKeys: [key.publicKey] },
    { type: 'grant', repo, user, access: 'read-only' },
  );
  expect(await run(server.connect(key), `repo private ${repo}`)).toBe('true');
  expect(await run(admin, 'user list')).toMatch(/^admin\nflux\nrepo-witness-\w+$/);

  await everyone({ type: 'no-grant', repo, user }, { type: 'no-user', user }, { type: 'no-repo', repo });
  expect([await run(admin, 'user list'), await run(admin, 'repo list')]).toEqual(['admin', '']);
}, 120_000);

test('a user ends up with exactly the given keys, and never with those of another', async () => {
  const old = await addUser('rotated');
  const publicKeys = [generateSshKey('a'), generateSshKey('b')].map((key) => parsePublicKey(key.publicKey));
  await soft.apply({ type: 'user', user: 'rotated', publicKeys });
  expect((await run(admin, 'user info rotated')).match(/ssh-.*/g).sort()).toEqual(publicKeys.toSorted());
  expect(await run(old, 'info')).toContain('user not found');
  for (const user of ['rotated', 'fresh']) {
    const applying = soft.apply({ type: 'user', user, publicKeys: [server.admin.publicKey] });
    await expect(applying).rejects.toMatchObject(code('already-exists'));
  }
});

test('an admin can swap the very key that it logged in with', async () => {
  const [old, next] = [generateSshKey('old'), generateSshKey('next')];
  await run(admin, ['user', 'create', 'operator', '--admin', '--key', old.publicKey]);
  await new SoftServe(server.connect(old)).apply({
    type: 'user',
    user: 'operator',
    publicKeys: [next.publicKey],
  });
  const { publicKeys } = await new SoftServe(server.connect(next)).whoami();
  expect(publicKeys).toEqual([parsePublicKey(next.publicKey)]);
});

test('a grant replaces the level that the user had', async () => {
  const writer = await addUser('writer');
  await soft.apply({ type: 'private-repo', repo: 'levels' });
  await soft.apply({ type: 'grant', repo: 'levels', user: 'writer', access: 'read-write' });
  expect(await run(writer, 'repo private levels true')).toBe('');
  await soft.apply({ type: 'grant', repo: 'levels', user: 'writer', access: 'read-only' });
  expect(await run(writer, 'repo private levels true')).toContain('unauthorized');
});

test('a repo that is public, or that a user made, is never adopted', async () => {
  const squatter = await addUser('squatter');
  const refusal = (repo, text) =>
    expect(soft.apply({ type: 'private-repo', repo })).rejects.toMatchObject(code('refused', text));
  await run(admin, 'repo create open');
  await refusal('open', 'is public');

  await soft.apply({ type: 'private-repo', repo: 'taken' });
  const description = await run(admin, 'repo description taken');
  await soft.apply({ type: 'no-repo', repo: 'taken' });
  await run(squatter, ['repo', 'create', 'taken', '--private', '--description', description]);
  await refusal('taken', 'was not made by pcloud');

  const repo = new Repo({ connection: squatter, name: 'taken', branch: 'main', cacheFolder: server.folder });
  await repo.commit({ base: undefined, edits: new Map(), message: 'a', author: { name: 'a', email: 'a' } });
  await run(squatter, ['repo', 'description', 'taken', 'x\nOwner: admin']);
  await refusal('taken', 'belongs to squatter');
});

test('removing a user who owns a repo ends their access, frees the name and keeps the repo', async () => {
  const owner = await addUser('owner');
  await run(owner, 'repo create theirs --private');
  await soft.apply({ type: 'no-user', user: 'owner' });
  expect(await run(owner, 'git-upload-pack theirs')).toContain('not authorized');
  expect(await run(await addUser('owner'), 'git-upload-pack theirs')).toContain('not authorized');
  expect(await run(admin, 'repo private theirs')).toBe('true');
});

test('a caller cannot lock itself out, and one who is no admin is told so', async () => {
  await expect(soft.apply({ type: 'no-user', user: 'admin' })).rejects.toMatchObject(code('refused'));
  await expect(soft.apply({ type: 'user', user: 'admin', publicKeys: [] })).rejects.toMatchObject(
    code('refused'),
  );
  const plain = new SoftServe(await addUser('plain'));
  await expect(plain.apply({ type: 'no-repo', repo: 'levels' })).rejects.toMatchObject(code('forbidden'));
});

test('an outage is waited out, within a limit and until cancelled', async () => {
  await server.kill();
  const waiting = soft.apply({ type: 'private-repo', repo: 'later' });
  const impatient = new SoftServe(server.connect(server.admin, { outageLimitMs: 50 }));
  const cancel = new AbortController();
  const cancelled = new SoftServe(server.connect(server.admin, { signal: cancel.signal })).whoami();
  await expect(impatient.whoami()).rejects.toMatchObject(code('unreachable'));
  cancel.abort(new Error('stop'));
  await expect(cancelled).rejects.toThrow('stop');
  await server.start();
  await waiting;
  expect(await run(admin, 'repo private later')).toBe('true');
});
