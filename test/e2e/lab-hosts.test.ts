import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { type Lab, startLab } from '../lab/harness.ts';
import type { LabHost, LabSite } from '../lab/launch/handles.ts';
import { testsEverything } from './support/everything.ts';

const version = 'v1.36.4+k3s1';
const releases = `https://github.com/k3s-io/k3s/releases/download/${version}`;
const soon = { timeout: 30_000 };

let lab: Lab;
let site: LabSite;
let first: LabHost, second: LabHost, third: LabHost, odd: LabHost;

beforeAll(async () => {
  lab = await startLab({ nodes: 0 });
  const unusual = {
    family: 'redhat',
    arch: 'aarch64',
    clockSkewSeconds: 3600,
    diskGb: 2,
    multipathd: true,
  } as const;
  site = await lab.addSite('home', { bastion: true, hosts: [{}, { sudo: 'password' }, {}, unusual] });
  [first, second, third, odd] = site.hosts;
  writeFileSync(join(lab.paths.home, '.ssh/config'), 'StrictHostKeyChecking accept-new\nLogLevel ERROR\n');
});
afterAll(() => lab?.stop());

const ssh = (host, command, { user = 'admin', input = '' } = {}) =>
  lab.run(['ssh', '-J', `admin@${site.bastion.address}`, `${user}@${host.address}`, command], { input });

async function output(host, script) {
  const { stdout, stderr, exitCode } = await host.run(script);
  expect(exitCode, stderr).toBe(0);
  return stdout;
}

/** Writes the config and a unit, and starts k3s. `fate` is the script that says what became of it. */
async function startK3s(host, role, config, fate = 'systemctl start k3s || journalctl -u k3s -n 3') {
  const unit = `[Service]\nType=notify\nExecStart=/usr/local/bin/k3s ${role}\n[Install]\nWantedBy=multi-user.target`;
  return output(
    host,
    `curl -fsSo /usr/local/bin/k3s ${releases}/k3s && chmod +x /usr/local/bin/k3s && mkdir -p /etc/rancher/k3s
    echo '${stringify(config)}' >/etc/rancher/k3s/config.yaml
    echo '${unit}' >/etc/systemd/system/k3s.service
    systemctl enable k3s && systemctl stop k3s && { ${fate}; }`,
  );
}

async function expectToHang(host, role, config, reason) {
  await startK3s(host, role, config, 'systemctl start --no-block k3s');
  await expect.poll(() => output(host, 'journalctl -u k3s -n 1'), soon).toContain(reason);
  expect((await host.run('systemctl is-active k3s')).stdout).toBe('activating\n');
}

const get = async (host, what) => JSON.parse(await output(host, `k3s kubectl get ${what} -o json`));
const conditionOf = async (node, type, host = first) =>
  (await get(host, `node ${node.name}`)).status.conditions.find((it) => it.type === type)?.status;

describe('a host', () => {
  test('is reached only through its bastion, and logs its command lines', async () => {
    expect((await lab.run(['ssh', `admin@${first.address}`, 'true'])).stderr).toContain(
      'Network is unreachable',
    );
    expect((await ssh(first, 'sh', { input: 'hostname; echo unseen; ls /seen' })).stdout).toBe(
      'home-1\nunseen\n',
    );
    expect((await first.commands()).slice(-2)).toEqual(['hostname ', 'ls /seen']);
  });

  test('lets only root change it, and sudo wants the password', async () => {
    const script = `touch /etc/a; sudo -n touch /etc/b; echo wrong | sudo -S touch /etc/c
      sudo -S -k -p '' sh -c 'id -u; cat >/etc/d'; sudo -n true; ls /etc/?`;
    const { stdout, stderr } = await ssh(second, script, { input: `${second.password}\nthe rest` });
    expect(stdout).toBe('0\n/etc/d\n');
    expect(stderr.match(/a password is required|Sorry/g)).toHaveLength(3);
    expect(await second.read('/etc/d')).toBe('the rest');
  });

  test('is what its options say', async () => {
    const script =
      'id -u; uname -m; date +%s; df -k --output=size / | tail -1; systemctl is-active multipathd; command -v apt-get dnf';
    const [id, arch, time, size, ...rest] = (await ssh(odd, script, { user: 'root' })).stdout
      .trim()
      .split(/\s+/);
    expect([id, arch, Number(size), ...rest]).toEqual([
      '0',
      'aarch64',
      2 * 1024 ** 2,
      'active',
      '/usr/bin/dnf',
    ]);
    expect(Number(time) - Date.now() / 1000).toBeCloseTo(3600, -2);
    const wrongBinary = await odd.run(`cd /tmp; curl -fsSO ${releases}/k3s; chmod +x k3s; ./k3s --version`);
    expect(wrongBinary.stderr).toContain('Exec format error');
  });

  test('installs only packages that its lists hold', async () => {
    const install = 'apt-get install -y open-iscsi';
    expect((await first.run(install)).stderr).toContain('Unable to locate package');
    expect((await first.run('systemctl start iscsid')).exitCode).toBe(5);
    await output(
      first,
      `apt-get update && ${install} && systemctl enable --now iscsid && dpkg-query -W open-iscsi`,
    );
    expect((await odd.run('dnf -y install open-iscsi')).stderr).toContain('Unable to find a match');
  });
});

describe('the k3s stand-in', () => {
  const shared = { disable: ['servicelb', 'traefik'], 'tls-san': ['api.home.test'] };
  const joining = { ...shared, server: 'https://api.home.test:6443', token: 'right' };

  test('refuses unknown keys, and labels that a kubelet may not set', async () => {
    expect(await startK3s(first, 'server', { 'tls-sans': ['a'] })).toContain('not defined: -tls-sans');
    expect(await startK3s(first, 'agent', joining)).toContain('not defined: -disable');
    const labelled = { 'node-label': ['node-role.kubernetes.io/worker=true'] };
    expect(await startK3s(first, 'server', labelled)).toContain('labels specified with --node-labels');
  });

  test('refuses wrong tokens and critical values, and admits right ones', async () => {
    expect(await startK3s(first, 'server', { ...shared, 'cluster-init': true, token: 'right' })).toBe('');
    const { server } = joining;
    expect(await startK3s(second, 'server', { ...joining, token: 'wrong' })).toContain('not authorized');
    const foreign = `K10${'0'.repeat(64)}::server:right`;
    expect(await startK3s(second, 'server', { ...joining, token: foreign })).toContain(
      'CA hash does not match',
    );
    expect(await startK3s(second, 'server', { ...joining, disable: [] })).toContain('value mismatch');
    await expectToHang(third, 'agent', { server, token: 'wrong' }, 'not authorized');
    const token = (await first.read('/var/lib/rancher/k3s/server/token')).trim();
    await expectToHang(third, 'agent', { server, token, 'node-name': first.name }, 'Node password rejected');

    expect(await startK3s(third, 'agent', { server, token, 'node-taint': ['a=b:NoSchedule'] })).toBe('');
    expect(await get(first, `node ${third.name}`)).toMatchObject({
      spec: { taints: [{ key: 'a', value: 'b', effect: 'NoSchedule' }] },
      status: { nodeInfo: { kubeletVersion: version } },
    });
    await output(third, 'systemctl stop k3s');
    await expect.poll(() => conditionOf(third, 'Ready'), soon).toBe('Unknown');
  });

  describe.runIf(testsEverything)('over time', () => {
    test('keeps the cluster while a server has it, and a name until its Node is deleted', async () => {
      await third.reinstall();
      for (const host of [second, third])
        expect(await startK3s(host, 'server', { ...joining, 'node-name': `${host.name}s` })).toBe('');
      await first.reinstall();
      await expect.poll(() => conditionOf(first, 'EtcdIsVoter', second), soon).toBe('False');
      const again = { ...joining, server: `https://${second.address}:6443` };
      expect(await startK3s(first, 'server', again)).toContain('duplicate node name');
      await output(second, `k3s kubectl delete node ${first.name}`);
      expect(await startK3s(first, 'server', again)).toBe('');
      await expect.poll(() => conditionOf(first, 'EtcdIsVoter'), soon).toBe('True');
    });

    test('loses its API with its quorum, and runs its pods again after a power cut', async () => {
      const pinned = JSON.stringify({ spec: { nodeName: `${second.name}s` } });
      await output(first, `k3s kubectl run web --image example.test/web --overrides '${pinned}'`);
      await output(first, 'k3s kubectl wait --for condition=Ready pod/web');
      expect(await output(first, 'k3s kubectl logs web')).toContain('started');
      await second.powerOff();
      await output(first, 'k3s kubectl wait --for condition=Ready=False pod/web');
      await third.powerOff();
      expect((await first.run('k3s kubectl get --raw /readyz --request-timeout 2s')).exitCode).toBe(1);
      await second.powerOn();
      await output(second, 'systemctl start k3s');
      await output(first, 'k3s kubectl wait --for condition=Ready pod/web');
    });

    test("removes a stock k3s's components when they are disabled, and the cluster with its data", async () => {
      const {
        hosts: [host],
      } = await lab.addSite('stock', { hosts: [{ stockK3s: version }] });
      const names = async () =>
        (await get(host, 'deploy,ds,sc,ingressclass -A')).items.map((it) => it.metadata.name.split('-')[0]);
      await expect.poll(names, soon).toEqual(['coredns', 'local', 'traefik', 'svclb', 'local', 'traefik']);
      await output(
        host,
        `cd /etc/rancher/k3s; echo 'disable: traefik' >config.yaml; mkdir config.yaml.d
        echo 'disable+: [servicelb, local-storage]' >config.yaml.d/more.yaml; systemctl restart k3s`,
      );
      expect(await names()).toEqual(['coredns']);
      await output(host, 'k3s-uninstall.sh');
      await startK3s(host, 'server', {});
      expect(await names()).toContain('traefik');
    });
  });
});

describe.runIf(testsEverything)('a lab', () => {
  test('boots a host slowly, and changes its key', async () => {
    const {
      hosts: [host],
    } = await lab.addSite('slow', { hosts: [{ boot: { closedSeconds: 3, refusedSeconds: 3 } }] });
    const login = async () => (await lab.run(['ssh', 'admin@slow-1.slow.test', 'true'])).stderr || 'fine';
    for (const stage of ['Connection refused', 'Permission denied', 'fine']) {
      await expect.poll(login, { ...soon, interval: 1500 }).toContain(stage);
    }
    await host.changeHostKey();
    expect(await login()).toContain('IDENTIFICATION HAS CHANGED');
  });

  test('adds a cluster, and pulls its cable', async () => {
    const edge = await lab.addCluster('edge-1', { nodes: 2 });
    const nodes = () =>
      lab.kubectl('--context', edge.context, '--request-timeout=2s', 'get', 'nodes', '-o', 'name');
    expect((await nodes()).stdout).toBe('node/node-1\nnode/node-2\n');
    await edge.stop();
    expect((await nodes()).exitCode).toBe(1);
    await edge.start();
    await expect.poll(async () => (await nodes()).exitCode, soon).toBe(0);
    await edge.remove();
  });
});
