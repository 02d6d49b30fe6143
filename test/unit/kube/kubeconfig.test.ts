import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, afterEach, expect, it, vi } from 'vitest';
import { loadClusterAccess } from '../../../src/kube/kubeconfig.ts';

const root = mkdtempSync(join(tmpdir(), 'pcloud-kubeconfig-'));
afterAll(() => rmSync(root, { recursive: true }));
afterEach(() => vi.unstubAllEnvs());

function write(path, text) {
  const file = join(root, path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
  return file;
}

const first = write(
  'a/config',
  `clusters: [{name: home, cluster: {server: "https://first.test", certificate-authority: ca.pem}}]
users: null`,
);
const second = write(
  'b/config',
  `current-context: home
contexts: [{name: home, context: {cluster: home, user: me}}]
clusters: [{name: home, cluster: {server: "https://second.test"}}]
users: [{name: me, user: {tokenFile: ../token, exec: {command: ./login}}}]`,
);

it('merges a list as kubectl does, with paths relative to the file that holds them', async () => {
  vi.stubEnv('KUBECONFIG', [join(root, 'missing'), '', write('empty', ''), first, second].join(':'));
  expect(await loadClusterAccess({})).toMatchObject({
    context: 'home',
    cluster: { server: 'https://first.test', caFile: join(root, 'a/ca.pem') },
    user: { tokenFile: join(root, 'token'), exec: { command: join(root, 'b/login') } },
  });
});

it('ignores the list when a file is given', async () => {
  vi.stubEnv('KUBECONFIG', first);
  expect((await loadClusterAccess({ kubeconfig: second })).cluster.server).toBe('https://second.test');
});

it.each([
  [{ kubeconfig: join(root, 'missing') }, /there is no kubeconfig in .*missing/],
  [{ kubeconfig: first }, /no current context/],
  [{ kubeconfig: second, context: 'hom' }, /"hom" is not one of the contexts \(home\)/],
  [{ kubeconfig: write('prose', 'hello') }, /not a kubeconfig/],
  [{ kubeconfig: write('torn', 'a: 1\ntoken: [s3cret') }, /torn: bad YAML on line 2$/],
])('names what is wrong with %o', async (choice, cause) => {
  await expect(loadClusterAccess(choice)).rejects.toThrow(cause);
});
