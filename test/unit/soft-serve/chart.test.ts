import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { Repo } from '../../../src/git/repo.ts';
import { SoftServe } from '../../../src/soft-serve/soft-serve.ts';
import { generateSshKey } from '../../../src/ssh/keys.ts';
import { run, startServer } from './server.ts';

function render(overrides = {}) {
  const values = { adminKeys: [generateSshKey('a').publicKey], hostKeySecret: 'no', address: '10.0.0.2' };
  const text = execFileSync('helm', ['template', 'git', 'charts/soft-serve', '--values=-'], {
    input: JSON.stringify({ ...values, ...overrides }),
    encoding: 'utf8',
    stdio: 'pipe',
  });
  return Object.fromEntries(parseAllDocuments(text).map((each) => [each.get('kind'), each.toJS()]));
}

test('a new admin key leaves the pod alone, and a malformed one is refused', () => {
  const [before, after] = [render(), render()];
  expect(after.ConfigMap).not.toEqual(before.ConfigMap);
  expect(after.Deployment).toEqual(before.Deployment);
  expect(() => render({ adminKeys: ['~/.ssh/id_ed25519.pub'] })).toThrow('adminKeys');
});

test("with the chart's settings, a user who may write one repo cannot touch another", async () => {
  const { env } = render().Deployment.spec.template.spec.containers[0];
  const server = await startServer(Object.fromEntries(env.map(({ name, value }) => [name, value])));
  onTestFinished(() => server.stop());
  const key = generateSshKey('ann');
  const [admin, ann] = [server.connect(), server.connect(key)];
  const soft = new SoftServe(admin);
  await soft.apply({ type: 'private-repo', repo: 'pcloud' });
  await soft.apply({ type: 'private-repo', repo: 'pcloud/home' });
  await soft.apply({ type: 'user', user: 'ann', publicKeys: [key.publicKey] });
  await soft.apply({ type: 'grant', repo: 'pcloud/home', user: 'ann', access: 'read-write' });
  const home = new Repo({ connection: ann, name: 'pcloud/home', branch: 'main', cacheFolder: server.folder });
  await home.commit({ base: undefined, edits: new Map(), message: 'a', author: { name: 'a', email: 'a' } });
  const listing = () => readdirSync(server.repoPath('pcloud'), { recursive: true });
  const before = listing();

  for (const [caller, line, refusal] of [
    [ann, 'repo create pcloud/next --private', 'only an admin may create a repo'],
    [ann, 'repo create pcloud.git/refs/heads/x --private', 'only an admin may create a repo'],
    [ann, 'git-receive-pack pcloud.git/x', 'constraint failed'],
    [ann, 'repo rename pcloud/home pcloud.git/.git/.git', 'a repo cannot be renamed'],
    [ann, 'repo private pcloud/home false', 'a repo must be private'],
    [ann, 'set-username hidden', 'a user who has a key cannot be renamed'],
    [admin, 'git-receive-pack typo', 'a repo must be private'],
  ] as const) {
    expect.soft(await run(caller, line, '0000'), line).toContain(refusal);
  }
  expect(listing()).toEqual(before);

  await soft.apply({ type: 'no-user', user: 'ann' });
  expect(await run(admin, 'user list')).not.toContain('ann');
  expect(await run(admin, 'repo collab list pcloud/home')).toBe('');
});
