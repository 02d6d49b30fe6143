import { lstatSync, mkdtempSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { execa } from 'execa';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { loadClusterAccess } from '../../../src/kube/kubeconfig.ts';
import { removeContext, saveContext } from '../../../src/kube/write-kubeconfig.ts';

const theirs = `# mine
apiVersion: v1
kind: Config
current-context: work
clusters:
  - { name: work, cluster: { server: 'https://work.test' } }
contexts:
  - { name: work, context: { cluster: work, user: work } }
users:
  - { name: work, user: { token: theirs } }
`;
const route = { bastion: { host: 'no', port: 2222 }, apiServers: ['10.0.0.1'] };
const home = { name: 'home', server: 'https://home.test:6443', caData: btoa('one'), token: 'first', route };

let folder, kubeconfig;
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'pcloud-kubeconfig-'));
  kubeconfig = join(folder, 'config');
});
afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(folder, { recursive: true });
});

const kubectl = (...args) => execa('kubectl', ['config', `--kubeconfig=${kubeconfig}`, ...args]);

it('makes a private file whose route survives a rewrite by kubectl', async () => {
  kubeconfig = join(folder, '.kube/config');
  await saveContext({ kubeconfig }, home);
  expect(statSync(kubeconfig).mode & 0o777).toBe(0o600);
  await kubectl('set-context', 'home', '--namespace=photos');
  await saveContext({ kubeconfig }, { ...home, token: 'second' });
  await kubectl('set-context', 'other');
  expect(await loadClusterAccess({ kubeconfig })).toMatchObject({
    context: 'home',
    namespace: 'photos',
    route,
    user: { token: 'second' },
  });
});

it('leaves the other entries, the current context and a symbolic link as they were', async () => {
  writeFileSync(join(folder, 'real'), theirs);
  symlinkSync('real', kubeconfig);
  await Promise.all(['home', 'edge'].map((name) => saveContext({ kubeconfig }, { ...home, name })));
  expect((await kubectl('get-contexts', '-o', 'name')).stdout).toBe('edge\nhome\nwork');
  await Promise.all(['home', 'edge', 'work'].map((name) => removeContext({ kubeconfig }, name)));
  expect(readFileSync(kubeconfig, 'utf8')).toBe(theirs);
  expect(lstatSync(kubeconfig).isSymbolicLink()).toBe(true);
});

it("overwrites neither a context of another making nor another cluster's credential", async () => {
  writeFileSync(kubeconfig, theirs);
  await expect(saveContext({ kubeconfig }, { ...home, name: 'work' })).rejects.toThrow('did not make');
  await saveContext({ kubeconfig }, home);
  await saveContext({ kubeconfig }, { ...home, caData: btoa('two'), token: 'second' });
  expect(readFileSync(kubeconfig, 'utf8')).toMatch(/theirs.*first.*second/s);
});

it('writes to the file of a list that has the context, or else to the first that exists', async () => {
  const [missing, first] = [join(folder, 'missing'), join(folder, 'first')];
  await saveContext({ kubeconfig }, home);
  writeFileSync(first, 'clusters: null\n');
  vi.stubEnv('KUBECONFIG', [missing, first, kubeconfig].join(delimiter));
  await saveContext({}, { ...home, token: 'second' });
  await saveContext({}, { ...home, name: 'edge' });
  expect(readFileSync(kubeconfig, 'utf8')).toContain('second');
  expect((await loadClusterAccess({ kubeconfig: first, context: 'edge' })).user.token).toBe('first');
});
