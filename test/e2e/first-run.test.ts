// What a new user does, in a lab of its own: an installed pcloud, three nodes, Helm 3, and their own repo and branch.
import { X509Certificate } from 'node:crypto';
import { appendFileSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startLab, type Lab } from '../lab/harness.ts';
import { filesIn, installCopies } from './support/install.ts';
import { printed as hasPrinted } from './support/printed.ts';

let lab: Lab;
let path: string;
let installed: Awaited<ReturnType<typeof installCopies>>;
const shell = (script: string, cwd?: string) =>
  lab.output(['bash', '-euo', 'pipefail', '-c', script], { cwd, env: { PATH: path } });

beforeAll(async () => {
  lab = await startLab({ nodes: 3 });
  installed = await installCopies(join(lab.paths.home, 'installs'));
  const helm3 = join(lab.paths.home, 'helm3');
  mkdirSync(helm3);
  symlinkSync((await lab.output(['which', 'helm3'])).trim(), join(helm3, 'helm'));
  path = `${installed.tarball}/bin:${helm3}:${(await lab.output(['printenv', 'PATH'])).trim()}`;
  appendFileSync(join(lab.paths.work, 'pcloud.yaml'), 'repo: infra\nbranch: trunk\n');
});
afterAll(() => lab?.stop());

describe.each(['tarball', 'git'] as const)('npm install --global from the %s', (source) => {
  const folder = () => join(installed[source], 'lib/node_modules/pcloud');

  test('brings every template and chart, the notices, and no other package', () => {
    for (const part of ['templates', 'charts']) expect(filesIn(join(folder(), part))).toEqual(filesIn(part));
    expect(readdirSync(folder())).not.toContain('node_modules');
    expect(readFileSync(join(folder(), 'dist/NOTICES.txt'), 'utf8')).toMatch(/^ssh2 .*\n\nCopyright/m);
  });
});

describe('before anything changes', () => {
  test.each([
    [['--soft-serve-ip', '192.168.78.5'], 'is not in the address pool'],
    [['--address-pool', '192.168.77.10-192.168.77.120'], 'the address of the node'],
    [['--address-pool', '192.168.77.100/24'], 'starts at 192.168.77.0'],
    [['--volume-default-replica-count', '4'], 'only 3 of the nodes'],
    [['--domain', 'https://lab.test'], 'DNS name'],
    [['--timeout', '5'], 'is not a duration'],
    [['--context', 'other'], '"other" is not one of the contexts'],
    [['--admin-priv-key', 'no-such-key'], 'cannot read the SSH key'],
    [['--charts-dir', 'no-such-folder'], 'does not exist'],
  ])('bootstrap %j is refused', async (flags, cause) => {
    expect(await lab.pcloud('bootstrap', ...flags)).toMatchObject({
      exitCode: 1,
      stdout: '',
      stderr: expect.stringContaining(cause),
    });
  });

  test.each(['helm', 'flux'])('a missing %s is named', async (missing) => {
    const folder = join(lab.paths.home, `without-${missing}`);
    const other = missing === 'helm' ? 'flux' : 'helm';
    await shell(`mkdir ${folder} && ln -s $(which ${other} node sh dirname) ${folder}`);
    const pcloud = (await lab.output(['which', 'pcloud'])).trim();
    const { stderr } = await lab.run(['env', `PATH=${folder}`, pcloud, 'bootstrap']);
    expect(stderr).toMatch(new RegExp(`${missing} is not (installed|on PATH)`, 'i'));
  });

  test('an unreachable cluster is named', async () => {
    await shell('sed "s|server:.*|server: https://127.0.0.1:1|" "$KUBECONFIG" > closed.yaml');
    expect((await lab.pcloud('bootstrap', '--kubeconfig', 'closed.yaml')).stderr).toMatch(
      /cannot reach.*127\.0\.0\.1:1/,
    );
  });

  test('a dry run shows the first commit with its secrets masked', async () => {
    const { stdout } = await lab.pcloud('bootstrap', '--dry-run');
    expect(stdout).toContain('+  volumeDefaultReplicaCount: 3');
    expect(stdout).toMatch(/current\.agekey: "?\(secret\)/);
    expect(stdout).not.toMatch(/AGE-SECRET-KEY|PRIVATE KEY-----\n/);
  });

  test('none of that left a trace', async () => {
    const { items } = await lab.get('namespaces');
    expect(
      items.map(({ metadata }: any) => metadata.name).filter((name: string) => !name.startsWith('kube-')),
    ).toEqual(['default']);
    expect((await lab.kubectl('get', 'configmap/pcloud', '-n', 'kube-system')).exitCode).toBe(1);
    expect((await lab.run(['ls', join(lab.paths.home, '.config/pcloud')])).exitCode).not.toBe(0);
  });
});

describe('the demo', () => {
  let printed: string;
  beforeAll(async () => {
    printed = await shell(`bash ${join(import.meta.dirname, '../demo/demo.sh')} && pcloud clone platform`);
  });

  test('ends with an app that answers over HTTPS', () => {
    expect(printed).toContain('ssh://git@192.168.77.100/infra');
    expect(printed).toMatch(/"PODINFO_UI_MESSAGE": ?"Hello from git"/);
  });

  test('Flux adopted the three releases without replacing a pod or running a hook', async () => {
    for (const namespace of ['metallb-system', 'longhorn-system', 'soft-serve']) {
      const [release] = JSON.parse(await lab.output(['helm', 'list', '-n', namespace, '-o', 'json']));
      expect(release).toMatchObject({ revision: '2', status: 'deployed' });
      const { items: events } = await lab.get('events', '-n', namespace);
      expect(events.filter(({ involvedObject }: any) => involvedObject.name.includes('-upgrade'))).toEqual(
        [],
      );
      const { items } = await lab.get('replicasets,controllerrevisions', '-n', namespace);
      const owners = items.map(({ metadata }: any) => metadata.ownerReferences[0].name);
      expect(owners).toEqual([...new Set(owners)]);
    }
    const { items: releases } = await lab.get('helmreleases', '-n', 'flux-system');
    expect(releases.map(({ spec }: any) => spec.upgrade.disableHooks)).toEqual(Array(5).fill(undefined));
  });

  test('volumes have three copies and are retained', async () => {
    expect(await lab.get('storageclass/longhorn')).toMatchObject({
      reclaimPolicy: 'Retain',
      parameters: { numberOfReplicas: '3' },
    });
  });

  test("an app's certificate is for server authentication", async () => {
    const pem = await shell('openssl s_client -connect podinfo.home.lab.test:443 </dev/null | openssl x509');
    expect(new X509Certificate(pem).keyUsage).toContain('1.3.6.1.5.5.7.3.1');
  });

  test('every command, run again, changes nothing and says so', async () => {
    for (const command of ['bootstrap', 'env create home', 'app install vaultwarden --env home']) {
      expect(await shell(`pcloud ${command}`)).toMatch(/^Nothing to change/);
    }
    for (const checkout of ['platform', 'home'])
      expect(await shell('git pull', checkout)).toContain('up to date');
  });

  test('lists are JSON on request', async () => {
    expect(JSON.parse(await shell('pcloud env list -o json'))).toMatchObject([
      { name: 'home', phase: 'Ready' },
    ]);
    expect(JSON.parse(await shell('pcloud app list --env home -o json'))).toMatchObject([
      { name: 'podinfo', phase: 'Ready', url: 'https://podinfo.home.lab.test' },
      { name: 'vaultwarden', phase: 'Ready', url: 'https://vaultwarden.home.lab.test' },
    ]);
  });

  test('the copy from a git URL runs the same job, and serves its page', async () => {
    const pcloud = join(installed.git, 'bin/pcloud');
    expect(
      await shell(`${pcloud} bootstrap; ${pcloud} env create shop; ${pcloud} app install podinfo --env shop`),
    ).toContain('https://podinfo.shop.lab.test');
    await shell('git pull', 'platform');
    const ui = lab.spawn([pcloud, 'ui', '--port', '8600', '--no-open']);
    await hasPrinted(ui.stdout, 'file://');
    expect(await shell('curl -fsS http://127.0.0.1:8600/')).toContain('main.js');
    ui.kill();
  });

  test('kustomize builds every tree', async () => {
    const files = (await shell('find platform home -name kustomization.yaml')).trim().split('\n');
    expect(files.length).toBeGreaterThan(25);
    for (const file of files) await lab.output(['kustomize', 'build', dirname(file)]);
  });

  test('the recovery key and the sops CLI open every secret', async () => {
    const opened = await shell(`
      export SOPS_AGE_KEY=$(pcloud keys export)
      find platform -name '?*.sops.yaml' | xargs -n1 sops -d >/dev/null
      SOPS_AGE_KEY=$(sops -d --extract '["stringData"]["current.agekey"]' platform/environments/home/manifests/age-key.sops.yaml)
      find home -name '?*.sops.yaml' | xargs -n1 sops -d`);
    const { data } = await lab.get('secret/vaultwarden--variables', '-n', 'home');
    expect(opened).toContain(atob(data.ADMIN_TOKEN));
  });

  test("the keys are the user's alone, and the platform's are not kept on this machine", () => {
    const folder = /Keys +(.*)/.exec(printed)![1];
    expect(readdirSync(folder)).not.toContain('platform-keys.json');
    for (const name of ['.', ...readdirSync(folder)])
      expect(statSync(join(folder, name)).mode & 0o077).toBe(0);
  });

  test('a plain git push reaches the cluster, and a forced one is refused', async () => {
    await shell(
      `kubectl create configmap by-hand -n home --dry-run=client -o yaml > by-hand.yaml
       kustomize edit add resource by-hand.yaml && git add -A && git commit -qm 'Add a ConfigMap' && git push -q
       flux reconcile source git pcloud -n home && kubectl wait --for=create configmap/by-hand -n home`,
      'home',
    );
    const forced = await lab.run(['git', 'push', '--force', 'origin', 'HEAD~1:trunk'], { cwd: 'home' });
    expect(forced.stderr).toContain('non-fast-forward');
  });

  test('a newer format is refused before any write', async () => {
    await shell(
      `sed -i 's/^format: 1/format: 2/' cluster.yaml && git commit -qam 'Format 2' && git push -q`,
      'platform',
    );
    for (const command of ['env create later', 'app install podinfo --name later --env home', 'bootstrap']) {
      expect((await lab.pcloud(...command.split(' '))).stderr).toContain('have format 2');
    }
    for (const checkout of ['platform', 'home'])
      expect(await shell('git pull', checkout)).toContain('up to date');
  });
});
