import { spawn } from 'node:child_process';
import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, readlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { type Lab, startLab } from '../lab/harness.ts';
import { ingressIp } from '../lab/layout.ts';
import { ImageStore } from '../lab/node/image-store.ts';

describe('a lab', () => {
  let lab: Lab;
  beforeAll(async () => {
    lab = await startLab({ nodes: 2, pullSeconds: 0 });
  });
  afterAll(() => lab?.stop());

  const tryApply = (apiVersion, kind, name, rest) =>
    lab.run(['kubectl', 'apply', '-f', '-'], {
      input: JSON.stringify({ apiVersion, kind, ...rest, metadata: { name, ...rest.metadata } }),
    });
  async function apply(apiVersion, kind, name, rest) {
    const { exitCode, stderr } = await tryApply(apiVersion, kind, name, rest);
    expect(exitCode, stderr).toBe(0);
  }
  const runPod = (name, container, spec = {}) =>
    apply('v1', 'Pod', name, {
      metadata: { labels: { app: name } },
      spec: { containers: [{ name, image: 'example.test/web', ...container }], ...spec },
    });
  const kubectl = (words, ...more) => lab.output(['kubectl', ...words.split(' '), ...more]);
  const statusOf = async (...object) => (await lab.get(...object)).status;
  const stateOf = (pod) => async () => (await statusOf('pod', pod)).containerStatuses?.[0].state;
  const curl = (...args) => lab.run(['curl', '-sS', '--max-time', '5', ...args]);

  function install(chart, namespace, values) {
    const file = readdirSync(lab.paths.charts).find((name) => name.startsWith(chart))!;
    const flags = ['-n', namespace, '--create-namespace', '--wait', '-f', '-'];
    return lab.output(['helm', 'install', chart, join(lab.paths.charts, file), ...flags], {
      input: JSON.stringify(values),
    });
  }

  test('has its own nodes, home, settings and tools', async () => {
    expect((await lab.get('nodes')).items).toHaveLength(2);
    expect(await lab.output(['cat', 'pcloud.yaml'])).toContain('domain: lab.test');
    expect(await lab.output(['ssh', '-G', 'git.lab.test'])).toContain(`${lab.paths.home}/.ssh/known_hosts`);
    expect(await lab.output(['helm3', 'version', '--short'])).toMatch(/^v3\.19/);
    expect(await lab.output(['ip', 'route', 'show', 'default'])).toBe('');
    const lookUp = 'dns.lookup("a.b.c.lab.test", (_, address) => console.log(address))';
    expect(await lab.output(['node', '-e', lookUp])).toBe(`${ingressIp}\n`);
  });

  test('passes signals to a command', async () => {
    const command = lab.spawn(['sh', '-c', 'trap "exit 7" INT; echo; while sleep 0.1; do :; done']);
    await once(command.stdout, 'data');
    command.kill('SIGINT');
    expect(await command.result).toMatchObject({ exitCode: 7 });
    expect(await lab.run(['sh', '-c', 'kill -INT $$'])).toMatchObject({ signal: 'SIGINT' });
  });

  test('starts a pod once its Secret exists, with variables expanded as by a kubelet', async () => {
    await runPod('web', {
      ports: [{ containerPort: 8080 }],
      args: ['$(TEXT)'],
      env: [
        { name: 'TOKEN', valueFrom: { secretKeyRef: { name: 'web', key: 'token' } } },
        { name: 'TEXT', value: '$(TOKEN) $$(TOKEN) $(LATER) $$$ $x' },
        { name: 'LATER', value: 'later' },
      ],
    });
    await expect
      .poll(stateOf('web'))
      .toEqual({ waiting: { reason: 'CreateContainerConfigError', message: 'secret "web" not found' } });
    await apply('v1', 'Secret', 'web', { stringData: { token: 'a$$b' } });
    await expect.poll(stateOf('web')).toHaveProperty('running');

    const { podIP } = await statusOf('pod', 'web');
    const text = 'a$$b $(TOKEN) $(LATER) $$ $x';
    const answer = JSON.parse((await curl(`${podIP}:8080/hello`)).stdout);
    expect(answer).toMatchObject({ pod: 'web', env: { TEXT: text }, args: [text] });
    expect(await kubectl('logs web --tail=1')).toBe('GET /hello\n');
  });

  test('reports why a pod does not run, and deletes it all the same', async () => {
    await runPod('missing', { image: 'example.test/missing' });
    await runPod('crashing', { image: 'example.test/crashing' });
    await runPod('pull', { image: 'traefik:v3', command: ['/nothing'] }, { restartPolicy: 'Never' });
    await runPod('flag', { image: 'ghcr.io/fluxcd/helm-controller:v1', args: ['--typo'] });
    await runPod('mount', {}, { volumes: [{ name: 'files', configMap: { name: 'absent' } }] });

    await expect.poll(stateOf('missing')).toMatchObject({ waiting: { reason: 'ImagePullBackOff' } });
    await expect.poll(stateOf('crashing')).toMatchObject({ waiting: { reason: 'CrashLoopBackOff' } });
    await expect.poll(stateOf('pull')).toMatchObject({ terminated: { reason: 'StartError' } });
    await expect.poll(stateOf('flag')).toMatchObject({ waiting: { reason: 'CrashLoopBackOff' } });
    expect(await kubectl('logs flag --previous')).toContain('unknown flag: --typo');
    await expect.poll(() => kubectl('events')).toMatch(/FailedMount.*configmap "absent" not found/);

    await kubectl('delete pod missing crashing pull flag mount --timeout=20s');
  });

  test('carries on after a restart of the API server', async () => {
    await lab.restartApiServer();
    await kubectl('create job task --image=example.test/task');
    await expect.poll(() => statusOf('job', 'task')).toMatchObject({ succeeded: 1 });
  });

  describe('with the platform charts', () => {
    const prompt = { readinessProbe: { initialDelaySeconds: 0, periodSeconds: 1 } };
    const metalLb = (spec) => ({ metadata: { namespace: 'metallb-system' }, spec });

    beforeAll(async () => {
      await apply('v1', 'PersistentVolumeClaim', 'data', {
        spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
      });
      await runPod(
        'keeper',
        {},
        { volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }] },
      );
      await kubectl('wait pod/keeper --for=condition=PodScheduled=false');
      await Promise.all([
        install('metallb', 'metallb-system', {
          frrk8s: { enabled: false },
          controller: prompt,
          speaker: prompt,
        }),
        install('longhorn', 'longhorn-system', {}),
        install('cert-manager', 'cert-manager', { crds: { enabled: true }, webhook: prompt }),
        install('traefik', 'traefik', { ...prompt, service: { spec: { type: 'ClusterIP' } } }),
      ]);
    });

    test('refuses a value that a chart does not know', async () => {
      await expect(install('traefik', 'other', { logs: {} })).rejects.toThrow(/schema[^]*logs/);
    });

    test('gives a Service an address from a pool, and answers there once that is advertised', async () => {
      const annotations = { 'metallb.io/loadBalancerIPs': ingressIp };
      const patch = JSON.stringify({ metadata: { annotations }, spec: { type: 'LoadBalancer' } });
      await kubectl('patch service traefik -n traefik -p', patch);
      await expect.poll(() => kubectl('events -n traefik')).toContain('AllocationFailed');

      const pool = metalLb({ addresses: [`${ingressIp}/32`], autoAssign: false });
      await apply('metallb.io/v1beta1', 'IPAddressPool', 'pinned', pool);
      expect((await tryApply('metallb.io/v1beta1', 'IPAddressPool', 'twin', pool)).stderr).toContain(
        'overlaps',
      );
      await expect
        .poll(() => statusOf('service', 'traefik', '-n', 'traefik'))
        .toMatchObject({ loadBalancer: { ingress: [{ ip: ingressIp }] } });
      expect(await curl('lab.test')).toMatchObject({ exitCode: 7 });

      await apply('metallb.io/v1beta1', 'L2Advertisement', 'all', metalLb({}));
      await expect.poll(() => curl('lab.test')).toMatchObject({ stdout: '404 page not found\n' });
    });

    test('serves an Ingress with a certificate and a password', async () => {
      await apply('cert-manager.io/v1', 'ClusterIssuer', 'self', { spec: { selfSigned: {} } });
      await apply('cert-manager.io/v1', 'ClusterIssuer', 'ca', { spec: { ca: { secretName: 'root' } } });
      const issuerRef = { kind: 'ClusterIssuer', name: 'self' };
      await apply('cert-manager.io/v1', 'Certificate', 'root', {
        metadata: { namespace: 'cert-manager' },
        spec: { isCA: true, commonName: 'root', secretName: 'root', issuerRef },
      });
      const login = { type: 'kubernetes.io/basic-auth', stringData: { username: 'me', password: 'secret' } };
      await apply('v1', 'Secret', 'login', login);
      await apply('traefik.io/v1alpha1', 'Middleware', 'login', { spec: { basicAuth: { secret: 'login' } } });
      await kubectl('expose pod web');
      await kubectl(
        'create ingress web --rule=web.home.lab.test/*=web:8080,tls=web-tls',
        '--annotation=cert-manager.io/cluster-issuer=ca',
        '--annotation=traefik.ingress.kubernetes.io/router.middlewares=default-login@kubernetescrd',
      );
      await kubectl('wait secret/web-tls --for=create');

      const { data } = await lab.get('secret', 'web-tls');
      expect(new X509Certificate(atob(data['tls.crt'])).keyUsage).toBeUndefined();
      writeFileSync(join(lab.paths.work, 'ca.crt'), atob(data['ca.crt']));
      const visit = (...flags) => curl('--cacert', 'ca.crt', ...flags, 'https://web.home.lab.test');
      await expect
        .poll(() => visit('--user', 'me:secret'))
        .toMatchObject({ stdout: expect.stringContaining('"pod":"web"') });
      expect((await visit()).stdout).toContain('401');
    });

    test('binds, snapshots, expands and reclaims a volume', async () => {
      await expect.poll(stateOf('keeper')).toHaveProperty('running');
      const folder = await lab.claimFolder('default', 'data');
      writeFileSync(join(folder, 'note'), 'kept');

      await apply('longhorn.io/v1beta2', 'Snapshot', 'first', {
        metadata: { namespace: 'longhorn-system' },
        spec: { volume: (await lab.get('pvc', 'data')).spec.volumeName, createSnapshot: true },
      });
      await expect
        .poll(() => statusOf('snapshots.longhorn.io', 'first', '-n', 'longhorn-system'))
        .toMatchObject({ readyToUse: true });
      expect(readFileSync(join(lab.paths.snapshots, 'first/note'), 'utf8')).toBe('kept');

      await kubectl(
        'patch pvc data -p',
        JSON.stringify({ spec: { resources: { requests: { storage: '2Gi' } } } }),
      );
      await expect.poll(() => statusOf('pvc', 'data')).toMatchObject({ capacity: { storage: '2Gi' } });

      await kubectl('delete pod/keeper pvc/data');
      await expect.poll(() => existsSync(folder)).toBe(false);
    });

    test("refuses a pool while MetalLB's controller is down", async () => {
      await kubectl('scale deployment/metallb-controller -n metallb-system --replicas=0');
      const pool = metalLb({ addresses: ['192.168.77.150/32'] });
      const attempt = () => tryApply('metallb.io/v1beta1', 'IPAddressPool', `late-${Date.now()}`, pool);
      await expect.poll(async () => (await attempt()).stderr).toContain('failed calling webhook');
    });
  });
});

test('a node pulls four images at a time, each once, first come first served', async () => {
  const reports: string[][] = [];
  const images = new ImageStore(0.2, (names) => reports.push(names));
  const pulls = ['a', 'b', 'docker.io/library/a:latest', 'c', 'd', 'e'].map((name) => images.pull(name));
  await Promise.all(pulls.slice(0, 5));
  expect(reports).toHaveLength(4);
  expect(images.has('e')).toBe(false);
  await pulls[5];
  expect(images.has('e')).toBe(true);
});

test('killing npm leaves no process and no folder behind', async () => {
  const script = 'sleep 600 & echo "$LAB_FOLDER"; wait';
  const npm = spawn('npm', ['run', '--silent', 'lab', '--', 'sh', '-c', script], {
    env: { ...process.env, LAB_ATTACH: '' },
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const [folder] = await once(createInterface(npm.stdout), 'line');
  const namespace = pidNamespaceOf(readFileSync(join(folder, 'pid'), 'utf8'));
  const members = () => readdirSync('/proc').filter((pid) => pidNamespaceOf(pid) === namespace);
  expect(members().length).toBeGreaterThan(5);

  npm.kill('SIGKILL');
  await expect.poll(members).toEqual([]);
  await expect.poll(() => existsSync(folder)).toBe(false);
});

function pidNamespaceOf(pid: string) {
  try {
    return readlinkSync(`/proc/${pid}/ns/pid`);
  } catch {
    return undefined;
  }
}
