// One cluster, from empty to broken on purpose: each test starts where the one before it stopped.
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { type Lab, startLab } from '../lab/harness.ts';
import { makeSshKey } from './support/admin-key.ts';
import { runCrashing } from './support/crashes.ts';
import { type HandCheckout, handCheckout } from './support/hand-checkout.ts';
import { printed } from './support/printed.ts';
import { testsEverything } from './support/everything.ts';

const passphrase = 'open sesame';
let lab: Lab;
let env: Record<string, string>;
let bootstrap: string[];
let repo: HandCheckout;

const pcloud = (...args) => lab.run(['pcloud', ...args], { env });
const kubectl = (words, ...more) => lab.output(['kubectl', ...words.split(' '), ...more]);
const releases = async () =>
  (await lab.get('secrets', '-A', '-l', 'owner=helm')).items.map(
    ({ metadata: { labels } }) => `${labels.name} ${labels.status}`,
  );
const workloadIds = async () =>
  (await lab.get('deployments,daemonsets,crds', '-A')).items.map(({ metadata }) => metadata.uid);
const runningPrograms = () =>
  lab.output(['sh', '-c', 'cat /proc/[0-9]*/comm 2>/dev/null; true']).then((text) => text.split('\n'));

const signalScheduler = (signal: string) =>
  lab.output(['sh', '-c', `kill -${signal} $(grep -lx kube-scheduler /proc/[0-9]*/comm | cut -d/ -f3)`]);

function savedKeys() {
  const clusters = join(lab.paths.home, '.config/pcloud/clusters');
  const [id, ...others] = readdirSync(clusters);
  expect(others).toEqual([]);
  const names = readdirSync(join(clusters, id));
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(clusters, id, name), 'utf8')]));
}

beforeAll(async () => {
  lab = await startLab();
  const key = await makeSshKey(lab, 'ed25519', passphrase);
  const askPass = join(lab.paths.home, 'ask-pass');
  writeFileSync(askPass, `#!/bin/sh\necho ${passphrase}\n`, { mode: 0o700 });
  env = { SSH_AUTH_SOCK: join(lab.paths.home, 'agent') };
  await printed(lab.spawn(['ssh-agent', '-D', '-a', env.SSH_AUTH_SOCK]).stdout, 'Agent pid');
  await lab.output(['ssh-add', key], { env: { ...env, SSH_ASKPASS: askPass, SSH_ASKPASS_REQUIRE: 'force' } });
  bootstrap = ['bootstrap', '--admin-pub-key', `${key}.pub`];
});
afterAll(() => lab?.stop());

describe('bootstrap', () => {
  const helmAtWork = expect.arrayContaining(['metallb pending-install', 'longhorn pending-install']);
  let uninterrupted: string;
  let firstKeys: Record<string, string>;
  let firstWorkloads: string[];

  test('killed around its first changes, keeps the keys that it saved', async () => {
    uninterrupted = await lab.output(['pcloud', ...bootstrap, '--dry-run'], { env });
    const spare = [];
    for (const point of [
      'before save the keys',
      'after save the keys',
      'before mark the cluster',
      'after mark the cluster',
    ]) {
      const { signal, points } = await runCrashing(lab, bootstrap, { spare, env });
      expect([signal, points.at(-1)]).toEqual(['SIGKILL', `${point} #1`]);
      if (spare.push(points.at(-1)) === 2) firstKeys = savedKeys();
    }
    expect(savedKeys()).toEqual(firstKeys);
  });

  test('tells a second run who holds the cluster; Ctrl-C stops Helm and exits 130', async () => {
    // No pod starts without the scheduler, which keeps Helm waiting.
    await signalScheduler('STOP');
    const first = lab.spawn(['pcloud', ...bootstrap], { env });
    await expect.poll(releases).toEqual(helmAtWork);
    expect(await pcloud(...bootstrap)).toMatchObject({
      exitCode: 1,
      stderr: expect.stringMatching(/pcloud bootstrap by root@\S+ \(process \d+\) holds the lock/),
    });
    expect(await runningPrograms()).toContain('helm');

    first.kill('SIGINT');
    expect(await first.result).toMatchObject({
      exitCode: 130,
      stderr: expect.stringContaining('interrupted'),
    });
    expect(await runningPrograms()).not.toContain('helm');
    expect((await releases()).sort()).toEqual(['longhorn failed', 'metallb failed']);
    expect(await kubectl('get leases -n kube-system')).not.toContain('pcloud-bootstrap');
  });

  test('killed together with Helm, leaves releases pending-install and the lock held', async () => {
    const killGroup = 'setsid "$@" & trap "kill -KILL -$!" TERM; wait';
    const run = lab.spawn(['sh', '-c', killGroup, 'sh', 'pcloud', ...bootstrap], { env });
    await expect.poll(releases).toEqual(helmAtWork);
    await expect.poll(() => kubectl('get deployments -A')).toMatch(/longhorn-ui[^]*metallb-controller/);
    run.kill();
    await run.result;
    await expect.poll(runningPrograms).not.toContain('helm');
    expect(await releases()).toEqual(helmAtWork);
    firstWorkloads = await workloadIds();

    // As if the holder had died on another machine, where its process cannot be looked up.
    const elsewhere = {
      metadata: { annotations: { 'pcloud/process-space': 'x' } },
      spec: { leaseDurationSeconds: 2 },
    };
    await kubectl('patch lease pcloud-bootstrap -n kube-system --type=merge -p', JSON.stringify(elsewhere));
    await signalScheduler('CONT');
  });

  test('takes over from a dead holder, and finishes after a kill at one effect after another', async () => {
    const spare = [];
    for (;;) {
      const run = await runCrashing(lab, bootstrap, { spare, share: testsEverything ? 1 : 0.15, env });
      if (run.signal !== 'SIGKILL') {
        expect(run.exitCode, `after kills at ${spare.join(', ')}:\n${run.stderr}`).toBe(0);
        break;
      }
      spare.push(run.points.at(-1));
    }
    console.info(`bootstrap was killed at ${spare.length} points:\n${spare.join('\n')}`);
    expect(spare.length).toBeGreaterThan(testsEverything ? 30 : 2);
  }, 1_200_000);

  test('ends with the same files and keys, no extra commit, and nothing uninstalled', async () => {
    repo = await handCheckout(lab, undefined, env);
    expect(await repo.subjects()).toEqual([
      'Bootstrap the cluster lab',
      expect.stringContaining('Turn on upgrade hooks'),
    ]);

    const planned = [...uninterrupted.matchAll(/^\+\+\+ b\/(.*)\n@@.*\n((?:\+.*\n)*)/gm)];
    const committed = await repo.lines('ls-tree', '-r', '--name-only', 'HEAD~');
    expect(planned.map(([, path]) => path).sort()).toEqual(
      committed.filter((path) => !/^(\.pcloud\/originals|charts)\//.test(path)).sort(),
    );
    // The dry run made up keys of its own.
    const withoutKeys = (text) => text.replace(/age1\w+|ssh-ed25519 \S+/g, 'KEY').trimEnd();
    for (const [, path, added] of planned.filter(([, name]) => !/\w\.sops\.yaml$/.test(name))) {
      expect(withoutKeys(await repo.git('show', `HEAD~:${path}`)), path).toBe(
        withoutKeys(added.replace(/^\+/gm, '')),
      );
    }

    const { 'platform-keys.json': platformKeys, ...operatorKeys } = firstKeys;
    expect(savedKeys()).toEqual({ ...operatorKeys, known_hosts: expect.any(String) });
    const { host, deploy, flux, ca } = JSON.parse(platformKeys);
    for (const key of [host.publicKey, deploy.publicKey, flux.recipient])
      expect(repo.read('access.yaml')).toContain(key);
    expect((await pcloud('ca')).stdout.trim()).toBe(ca.certificate.trim());

    expect(await workloadIds()).toEqual(expect.arrayContaining(firstWorkloads));
    expect((await releases()).filter((release) => !/deployed|superseded/.test(release))).toEqual([]);
    expect((await pcloud(...bootstrap)).stdout).toMatch(/^Nothing to change/);
  });
});

describe('bootstrap, run again', () => {
  const wider = ['--address-pool', '192.168.77.100-192.168.77.220'];

  test('shows changed settings as a diff, and commits them once confirmed', async () => {
    const before = await repo.subjects();
    const unconfirmed = await pcloud(...bootstrap, ...wider);
    expect(unconfirmed.exitCode).toBe(1);
    expect(unconfirmed.stderr).toMatch(/^-.*77\.199[^]*^\+.*77\.220[^]*add --yes/m);
    expect(await repo.subjects()).toEqual(before);

    expect(await pcloud(...bootstrap, ...wider, '--yes')).toMatchObject({ exitCode: 0 });
    expect(await repo.subjects()).toEqual([...before, expect.stringContaining('addressPool')]);
    expect((await lab.get('ipaddresspool', 'pcloud', '-n', 'metallb-system')).spec.addresses).toEqual([
      wider[1],
    ]);
  });

  test('refuses a change that is not safe, even with --yes', async () => {
    const before = await repo.subjects();
    for (const [flag, value, reason] of [
      ['--soft-serve-ip', '192.168.77.150', 'softServeIp cannot be changed'],
      ['--storage-dir', '/mnt/other', 'storageDir cannot be changed'],
      ['--name', 'other', 'name cannot be changed'],
      ['--address-pool', '192.168.77.101-192.168.77.199', 'is not in the address pool'],
      ['--address-pool', '192.168.77.0/24', 'the address of the node'],
      ['--admin-priv-key', await makeSshKey(lab, 'ecdsa'), "is not the cluster's"],
    ]) {
      const refused = await pcloud('bootstrap', flag, value, '--yes');
      expect(refused).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(reason) });
    }
    expect(await repo.subjects()).toEqual(before);
  });

  test("without the cluster's keys says so, and makes none", async () => {
    const config = join(lab.paths.home, 'other-machine');
    expect(
      await lab.run(['pcloud', 'bootstrap', '--yes'], { env: { XDG_CONFIG_HOME: config } }),
    ).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('this machine lacks a key of the cluster'),
    });
    expect(existsSync(config)).toBe(false);
  });
});

describe('a wait', () => {
  const scale = (replicas) =>
    kubectl(`scale deployment kustomize-controller -n flux-system --replicas=${replicas}`);
  const restartGitServer = () => kubectl('delete pods --all -n soft-serve');

  async function issueToken(name) {
    await kubectl(`create secret generic ${name}`);
    const token = await kubectl(
      `create token default --bound-object-kind=Secret --bound-object-name=${name}`,
    );
    writeFileSync(join(lab.paths.home, 'token'), token);
    return token.trim();
  }

  function kubeconfigWith(name, user, cluster = {}) {
    const config = parse(readFileSync(lab.paths.kubeconfig, 'utf8'));
    config.users[0].user = user;
    Object.assign(config.clusters[0].cluster, cluster);
    writeFileSync(join(lab.paths.home, name), stringify(config));
    return join(lab.paths.home, name);
  }

  test('survives a restart of the API server and of the git server, and a token that ends', async () => {
    await kubectl(
      'create clusterrolebinding operator --clusterrole=cluster-admin --serviceaccount=default:default',
    );
    const firstToken = await issueToken('first');
    // With Flux stopped, the command has to wait.
    await scale(0);
    await kubectl('wait --for=delete pods -n flux-system --selector=app=kustomize-controller');
    const KUBECONFIG = kubeconfigWith('token-file', { tokenFile: join(lab.paths.home, 'token') });
    const run = lab.spawn(['pcloud', 'env', 'create', 'patient'], { env: { ...env, KUBECONFIG } });
    await printed(run.stderr, '✓ Register the deploy key');

    await issueToken('second');
    await kubectl('delete secret first');
    await lab.restartApiServer();
    const withOldToken = await lab.kubectl(
      'get',
      'nodes',
      `--kubeconfig=${kubeconfigWith('old', { token: firstToken })}`,
    );
    expect(withOldToken.stderr).toMatch(/Unauthorized|must be logged in/);
    // A commit that pcloud has not seen makes it ask the restarted git server.
    await repo.push('Add notes', { 'NOTES.md': 'Mine\n' });
    await restartGitServer();
    await kubectl(
      `annotate gitrepository pcloud -n flux-system --overwrite reconcile.fluxcd.io/requestedAt=now`,
    );
    await scale(1);
    const { exitCode, stderr } = await run.result;
    expect(exitCode, stderr).toBe(0);
  });

  test('survives expired watches', async () => {
    const script = join(import.meta.dirname, 'support/expiring-watches.js');
    const proxy = lab.spawn(['node', script, '8002', '8001']);
    await printed(proxy.stdout, 'listening');
    await printed(lab.spawn(['kubectl', 'proxy', '--port=8001']).stdout, 'Starting to serve');
    const KUBECONFIG = kubeconfigWith('through-proxy', {}, { server: 'http://127.0.0.1:8002' });
    await lab.output(['pcloud', 'env', 'create', 'watchful'], { env: { ...env, KUBECONFIG } });
    proxy.kill();
    expect((await proxy.result).stdout).toContain('expired a watch');
  });
});

describe('SSH keys', () => {
  test('with no agent, the passphrase is asked for on a terminal, and its lack named elsewhere', async () => {
    expect((await lab.pcloud('env', 'list')).stderr).toContain('needs a passphrase');
    const typist = `mkfifo keys; script -qec 'pcloud env list' /dev/null <>keys`;
    const run = lab.spawn(['sh', '-c', typist]);
    await printed(run.stdout, 'Passphrase for');
    writeFileSync(join(lab.paths.work, 'keys'), `${passphrase}\r`);
    const { exitCode, stdout } = await run.result;
    expect([exitCode, stdout]).toEqual([0, expect.stringContaining('patient')]);
    expect(stdout).not.toContain(passphrase);
  });

  test('a changed host key is refused by pcloud and by git in a checkout', async () => {
    await kubectl('scale deployment kustomize-controller -n flux-system --replicas=0');
    await lab.output(['ssh-keygen', '-q', '-t', 'ed25519', '-N', '', '-f', 'host-key']);
    await kubectl('delete secret soft-serve-host-key -n soft-serve');
    await kubectl('create secret generic soft-serve-host-key -n soft-serve --from-file=host-key');
    await kubectl('delete pods --all -n soft-serve');
    await kubectl('wait --for=condition=Ready pods --all -n soft-serve');
    for (const command of [
      ['env', 'create', 'late'],
      [...bootstrap, '--yes'],
    ]) {
      expect(await pcloud(...command)).toMatchObject({
        exitCode: 1,
        stderr: expect.stringContaining('not the pinned'),
      });
    }
    await expect(repo.pull()).rejects.toThrow('Host key verification failed');
  });
});
