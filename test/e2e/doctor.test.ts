import { chmodSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { sharedLab, startLab, type Lab } from '../lab/harness.ts';
import { printed } from './support/printed.ts';

async function diagnose(lab: Lab, flags: string[] = [], env = {}) {
  const { stdout, exitCode } = await lab.run(['pcloud', 'doctor', '-o', 'json', ...flags], { env });
  const { findings, ...rest } = JSON.parse(stdout);
  const at = (wanted) => findings.filter(({ level }) => level === wanted);
  return {
    ...rest,
    exitCode,
    findings,
    at,
    checksAt: (level) => [...new Set(at(level).map(({ check }) => check))],
  };
}

describe('before the install', () => {
  let lab: Lab;
  beforeAll(async () => {
    lab = await startLab({ nodes: 2 });
  });
  afterAll(() => lab?.stop());
  const kubectl = (words, ...more) => lab.output(['kubectl', ...words.split(' '), ...more]);
  const addDevice = (address) => lab.output(['ip', 'address', 'add', `${address}/32`, 'dev', 'lo']);
  const apply = (object) => lab.output(['kubectl', 'apply', '-f', '-'], { input: JSON.stringify(object) });
  const pool = '192.168.77.230-192.168.77.239';

  test('init needs only a pool, suggests a silent one, and replaces no file unasked', async () => {
    await addDevice('192.168.77.243');
    const before = readFileSync(join(lab.paths.work, 'pcloud.yaml'), 'utf8');
    expect((await lab.pcloud('init', '--address-pool', pool)).stderr).toContain('add --yes');
    expect((await lab.pcloud('init', '--yes')).stderr).toContain(`--address-pool ${pool}`);
    expect((await lab.pcloud('init', '--yes', '--address-pool', '192.168.77.240/29')).stderr).toContain(
      'answers at 192.168.77.243',
    );
    expect(readFileSync(join(lab.paths.work, 'pcloud.yaml'), 'utf8')).toBe(before);

    const flags = ['-f', 'new.yaml', '--address-pool', pool, '--set', 'chartsDir=../charts'];
    expect(await lab.output(['pcloud', 'init', ...flags])).toContain('Next: pcloud doctor -f new.yaml');
    expect(parse(readFileSync(join(lab.paths.work, 'new.yaml'), 'utf8'))).toEqual({
      context: 'lab',
      addressPool: [pool],
      chartsDir: lab.paths.charts,
    });
    const { exitCode, checksAt } = await diagnose(lab, ['-f', 'new.yaml']);
    expect([exitCode, checksAt('warning'), checksAt('not-checked')]).toEqual([0, [], ['storage hosts']]);
  });

  test('doctor names a router that drops private answers, and the record to add', async () => {
    const router = lab.spawn(['node', join(import.meta.dirname, 'support/guarded-dns.js'), '127.0.0.77']);
    onTestFinished(() => router.kill('SIGTERM'));
    await printed(router.stdout, 'listening');
    writeFileSync(join(lab.paths.work, 'resolv.conf'), 'nameserver 127.0.0.77\n');
    const script = 'mount --bind resolv.conf /etc/resolv.conf && pcloud doctor';
    expect(await lab.output(['unshare', '--mount', 'sh', '-c', script])).toMatch(
      /! dns .*drops answers with private addresses\n +Exempt lab.test[^]*\*\.lab\.test +A +192\.168\.77\.101/,
    );
  });

  test('doctor and bootstrap report every problem of a stock k3s at once', async () => {
    const annotations = { 'storageclass.kubernetes.io/is-default-class': 'true' };
    const down = { status: { conditions: [{ type: 'Ready', status: 'False', message: 'out of order' }] } };
    await Promise.all([
      addDevice('192.168.77.150'),
      kubectl('annotate nodes --all k3s.io/node-args=["server"]'),
      kubectl('patch node node-2 --subresource=status -p', JSON.stringify(down)),
      apply({
        apiVersion: 'storage.k8s.io/v1',
        kind: 'StorageClass',
        metadata: { name: 'local-path', annotations },
        provisioner: 'rancher.io/local-path',
      }),
      apply({
        apiVersion: 'networking.k8s.io/v1',
        kind: 'IngressClass',
        metadata: { name: 'traefik' },
        spec: { controller: 'traefik.io/ingress-controller' },
      }),
    ]);
    const flags = ['--address-pool', '192.168.77.100-192.168.77.160,10.96.5.0/30,192.168.77.11'];
    const { exitCode, at, checksAt } = await diagnose(lab, flags);
    expect(exitCode).toBe(1);
    expect(checksAt('problem')).toEqual(['nodes', 'other parts', 'settings', 'pool', 'network']);
    expect(checksAt('warning')).toEqual(['storage class']);
    expect(
      at('problem')
        .map(({ remedy }) => remedy)
        .join(),
    ).toMatch(/servicelb to `disable`.*traefik to `disable`/);

    const refused = await lab.pcloud('bootstrap', ...flags);
    expect(refused.exitCode).toBe(1);
    for (const { found, remedy } of at('problem'))
      expect(refused.stderr).toContain(`${found}\n    ${remedy}`);
    expect(existsSync(join(lab.paths.home, '.config/pcloud'))).toBe(false);
  });

  test('doctor names missing rights', async () => {
    const config = parse(readFileSync(lab.paths.kubeconfig, 'utf8'));
    await kubectl('create serviceaccount nobody');
    config.users[0].user = { token: (await kubectl('create token nobody')).trim() };
    writeFileSync(join(lab.paths.work, 'nobody.json'), JSON.stringify(config));
    const { checksAt } = await diagnose(lab, ['--kubeconfig', 'nobody.json']);
    expect([checksAt('ok'), checksAt('problem')]).toEqual([['tools'], ['rights', 'cluster']]);
  });
});

test('on an installed cluster, doctor also checks keys, git, certificates and DNS', async () => {
  const lab = await sharedLab();
  const healthy = await diagnose(lab);
  expect(healthy.installed).toBe(true);
  expect(healthy.checksAt('ok')).toEqual(
    expect.arrayContaining(['other parts', 'storage hosts', 'dns', 'keys', 'git', 'private CA']),
  );

  const folder = /keys in (\S+)/.exec(healthy.at('ok').find(({ check }) => check === 'keys').found)![1]!;
  chmodSync(folder, 0o755);
  const open = await diagnose(lab).finally(() => chmodSync(folder, 0o700));
  expect(open.at('problem')).toContainEqual(
    expect.objectContaining({ remedy: expect.stringContaining('chmod') }),
  );

  const keyless = await diagnose(lab, [], { XDG_CONFIG_HOME: join(lab.paths.home, 'another-machine') });
  expect(keyless.checksAt('problem')).toContain('keys');
  expect(keyless.checksAt('not-checked')).toEqual(expect.arrayContaining(['git', 'dns']));
});
