import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { expect, it, onTestFinished } from 'vitest';
import { kinds } from '../../../src/kube/kinds.ts';
import { watchUntil } from '../../../src/kube/watch.ts';
import { listen } from './control-plane.ts';

const namespace = 'default';
const system = { ...kinds.Namespace, name: 'kube-system' };
const configMap = (name, data = {}) => ({ ...kinds.ConfigMap, metadata: { name, namespace }, data });

export function kubeSuite(plane) {
  it('applies, patches and deletes, and a dry run stores nothing', async () => {
    const { kube } = plane;
    const ref = { ...kinds.ConfigMap, name: 'life', namespace };
    await kube.apply(configMap('life', { a: 'no' }), { dryRun: true });
    expect(await kube.get(ref)).toBeUndefined();
    const { metadata } = await kube.apply(configMap('life', { a: 'no ✓' }));
    await kube.patch(ref, { data: { b: '1' } });
    expect((await kube.get(ref)).data).toEqual({ a: 'no ✓', b: '1' });
    await expect(kube.create(configMap('life'))).rejects.toMatchObject({ code: 'already-exists' });
    const stale = { metadata: { resourceVersion: metadata.resourceVersion } };
    await expect(kube.patch(ref, stale)).rejects.toMatchObject({ code: 'lost-race' });
    await kube.delete(ref);
    await kube.delete(ref);
    expect(await kube.get(ref)).toBeUndefined();
  });

  it.each(['', '.', '..'])('does not let the name "%s" address more than one object', async (name) => {
    const deletion = plane.kube.delete({ ...kinds.ConfigMap, name, namespace });
    await expect(deletion).rejects.toMatchObject({ code: 'invalid-input' });
  });

  it('discovers other kinds, and finds nothing of a missing one', async () => {
    expect(await plane.kube.list({ apiVersion: 'scheduling.k8s.io/v1', kind: 'PriorityClass' })).toHaveLength(
      2,
    );
    expect(await plane.kube.list(kinds.Certificate)).toEqual([]);
    expect(await plane.kube.get({ apiVersion: 'x.test/v1', kind: 'X', name: 'x' })).toBeUndefined();
  });

  it('keeps the values of a rejected Secret out of the error', async () => {
    const secret = { ...kinds.Secret, metadata: { name: 'bad', namespace }, stringData: { pin: 918273 } };
    const error = await plane.kube.apply(secret).catch((thrown) => thrown);
    expect(error.message).toContain('Secret default/bad');
    expect(error.message).not.toContain('918273');
  });

  it('issues a token, whose missing rights are reported as forbidden', async () => {
    await plane.kube.create({ ...kinds.ServiceAccount, metadata: { name: 'robot', namespace } });
    const { status } = await plane.kube.post(
      { ...kinds.ServiceAccount, name: 'robot', namespace },
      'token',
      {},
    );
    const robot = await plane.connect({ token: status.token });
    await expect(robot.get(system)).rejects.toMatchObject({
      code: 'forbidden',
      message: expect.stringContaining('default:robot'),
    });
  });

  it('reads the token file again when its token is refused', async () => {
    const tokenFile = plane.write('expired\n');
    const kube = await plane.connect({ tokenFile });
    await expect(kube.get(system)).rejects.toMatchObject({ code: 'forbidden' });
    writeFileSync(tokenFile, 'admin-token\n');
    expect(await kube.get(system)).toBeDefined();
  });

  it('runs an exec plugin as kubectl does', async () => {
    const script = `const { apiVersion, kind } = JSON.parse(process.env.KUBERNETES_EXEC_INFO);
      console.log(JSON.stringify({ apiVersion, kind, status: { token: process.env.TOKEN } }))`;
    const env = [{ name: 'TOKEN', value: 'admin-token' }];
    const exec = {
      apiVersion: 'client.authentication.k8s.io/v1',
      command: 'node',
      args: ['-e', script],
      env,
    };
    expect(await (await plane.connect({ exec })).get(system)).toBeDefined();
  });

  it('goes through proxy-url on one connection, and checks tls-server-name', async () => {
    let tunnels = 0;
    const proxy = createServer().on('connect', (_request, client) => {
      tunnels++;
      client.write('HTTP/1.1 200 OK\r\n\r\n');
      const upstream = connect(plane.port, '127.0.0.1');
      client
        .on('error', () => {})
        .pipe(upstream.on('error', () => {}))
        .pipe(client);
    });
    onTestFinished(() => void proxy.close());
    const cluster = {
      server: 'https://cluster.test',
      'proxy-url': `http://127.0.0.1:${await listen(proxy)}`,
    };
    const user = { token: 'admin-token' };
    const kube = await plane.connect(user, { ...cluster, 'tls-server-name': 'kubernetes' });
    await kube.version();
    expect(await kube.get(system)).toBeDefined();
    expect(tunnels).toBe(1);
    const misnamed = await plane.connect(user, cluster);
    await expect(misnamed.version()).rejects.toThrow(/cannot reach .*altnames/);
  });
}

export function restartSuite(plane) {
  it('is survived by a watch and by a call', async () => {
    const { kube } = plane;
    let hasListed;
    const listed = new Promise((resolve) => (hasListed = resolve));
    const isThere = (found) => (hasListed(), found.length > 0);
    const watch = watchUntil(kube, kinds.ConfigMap, { fieldSelector: 'metadata.name=late' }, isThere, 55_000);
    await listed;
    await Promise.all([plane.restartApiServer(), kube.apply(configMap('late'))]);
    expect(await watch).toHaveLength(1);
  });
}
