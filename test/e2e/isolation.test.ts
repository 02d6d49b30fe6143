import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { recipientOf } from '../../src/secrets/age.ts';
import { encryptSecret } from '../../src/secrets/sops.ts';
import { sharedLab, type Lab } from '../lab/harness.ts';
import { handCheckout, type HandCheckout } from './support/hand-checkout.ts';
import {
  claim,
  configMap,
  helmRelease,
  ingress,
  kustomization,
  middleware,
  object,
  pod,
  roleBinding,
  service,
} from './support/manifests.ts';
import { letsIn } from './support/network-policy.ts';

// Everything here is tried from `iso`. Its neighbour's name starts with its own, which Traefik can confuse.
const [own, other] = ['iso', 'iso-b'];
const host = 'web.iso.lab.test';
const othersHost = 'web.iso-b.lab.test';
const asTenant = `--as=system:serviceaccount:${own}:pcloud`;

let lab: Lab;
let platform: HandCheckout;
let address: string;

beforeAll(async () => {
  lab = await sharedLab();
  for (const name of [own, other]) await lab.output(['pcloud', 'env', 'create', name]);
  platform = await handCheckout(lab);
  await lab.output(['pcloud', 'app', 'install', 'pihole', '--env', own]);
  address = (await lab.get('namespace', own)).metadata.annotations['pcloud/addresses'];
});

function create(manifest: object, ...flags: string[]) {
  return lab.run(['kubectl', 'create', '-n', own, '-f', '-', ...flags], { input: JSON.stringify(manifest) });
}

async function askFluxToLook(namespace: string, source: string) {
  const request = `reconcile.fluxcd.io/requestedAt=${Date.now()}`;
  await lab.output(['kubectl', 'annotate', '--overwrite', '-n', namespace, 'gitrepository', source, request]);
}

/** `True` or `False`, then the message. */
async function readiness(namespace: string, kind: string, name: string) {
  const ready = '.status.conditions[?(@.type=="Ready")]';
  const output = `-o=jsonpath={${ready}.status} {${ready}.message}`;
  return (await lab.kubectl('get', '-n', namespace, kind, name, output)).stdout;
}

describe("the environment's account", () => {
  const balancer = (annotations: object, spec = {}) =>
    service({ type: 'LoadBalancer', allocateLoadBalancerNodePorts: false, ...spec }, { annotations });
  const at = (ip: string) => ({ 'metallb.io/loadBalancerIPs': ip });
  const annotated = (annotations: object) => ingress(host, { metadata: { annotations } });
  const using = (name: string) =>
    annotated({ 'traefik.ingress.kubernetes.io/router.middlewares': `${name}@kubernetescrd` });
  const withTls = (name: string, secretName: string) =>
    ingress(host, { spec: { tls: [{ hosts: [name], secretName }] } });
  const volume = (source: object) => pod({ volumes: [{ name: 'data', ...source }] });
  const certificate = (name: string) =>
    object('v1', 'Secret', name, {
      type: 'kubernetes.io/tls',
      stringData: { 'tls.crt': 'a', 'tls.key': 'b' },
    });
  const token = (type: string) =>
    object(
      'v1',
      'Secret',
      { name: 'token', annotations: { 'kubernetes.io/service-account.name': 'pcloud' } },
      { type },
    );
  const labelled = (tool: string, namespace: string) =>
    configMap({ name: 'posing', labels: { [`${tool}.toolkit.fluxcd.io/namespace`]: namespace } });
  const account = (namespace: string) => ({ kind: 'ServiceAccount', name: 'default', namespace });
  const after = (namespace: string) => ({ dependsOn: [{ name: 'pcloud', namespace }] });
  const solver = { name: undefined, generateName: 'cm-acme-http-solver-' };

  // Each guard: an object that must pass, then its nearest relatives that must not, with the reason.
  const guards: Record<string, () => [object, ...[object, RegExp][]]> = {
    'runs no privileged pod': () => [
      pod(),
      [pod({}, { securityContext: { privileged: true } }), /PodSecurity "baseline/],
      [pod({ hostNetwork: true }), /PodSecurity "baseline/],
      [pod({}, { ports: [{ containerPort: 22, hostPort: 22 }] }), /PodSecurity "baseline/],
      [pod({ priorityClassName: 'system-node-critical' }), /exceeded quota: pcloud-no-priority/],
    ],
    'reaches storage only through a claim': () => [
      volume({ persistentVolumeClaim: { claimName: 'data' } }),
      [volume({ hostPath: { path: '/var/lib/longhorn' } }), /PodSecurity "baseline/],
      [volume({ csi: { driver: 'driver.longhorn.io' } }), /through a claim/],
      [volume({ nfs: { server: 'nas.lab.test', path: '/' } }), /through a claim/],
    ],
    "claims no other's host name": () => [
      withTls(host, 'web-tls'),
      [ingress(othersHost), /at or under iso.lab.test/],
      [ingress('webiso.lab.test'), /at or under/],
      [ingress('*.lab.test'), /at or under/],
      [ingress(), /at or under/],
      [withTls(othersHost, 'web-tls'), /at or under/],
      [
        ingress(host, { spec: { defaultBackend: { service: { name: 'web', port: { number: 80 } } } } }),
        /default backend/,
      ],
      [ingress(host, { path: '/`' }), /backtick/],
    ],
    "gets no certificate for another's host, and brings none": () => [
      certificate('internal-certificate'),
      [certificate('web-tls'), /only cert-manager/],
      [withTls(host, 'internal-certificate'), /must end in -tls/],
      [annotated({ 'cert-manager.io/alt-names': othersHost }), /only these are allowed/],
    ],
    "claims no other's address, and no port of a node": () => [
      balancer(at(address)),
      [balancer(at('192.168.77.101')), /was granted/],
      [balancer({ ...at(address), 'metallb.universe.tf/loadBalancerIPs': '192.168.77.101' }), /was granted/],
      [balancer({}), /was granted/],
      [balancer(at(address), { loadBalancerIP: '192.168.77.101' }), /loadBalancerIP/],
      [balancer(at(address), { allocateLoadBalancerNodePorts: true }), /port of a node/],
      [service({ externalIPs: ['192.168.77.101'] }), /externalIPs/],
      [service({ type: 'NodePort' }), /ClusterIP or LoadBalancer/],
      [service({ type: 'NodePort' }, solver), /ClusterIP or LoadBalancer/],
    ],
    "leads the ingress to no other's pods": () => [
      middleware('lock'),
      [middleware('ask', { forwardAuth: { address: `http://web.${other}` } }), /basicAuth/],
      [service({ type: 'ExternalName', externalName: `web.${other}` }), /ClusterIP or LoadBalancer/],
      [object('v1', 'Endpoints', 'web'), /cannot create resource/],
      [
        object('discovery.k8s.io/v1', 'EndpointSlice', 'web', { addressType: 'IPv4' }),
        /cannot create resource/,
      ],
      [object('traefik.io/v1alpha1', 'IngressRoute', 'web'), /cannot create resource/],
    ],
    "takes no name that Traefik would join into another's": () => [
      using('iso-blog'),
      [using('traefik-lock'), /own environment/],
      [using('iso-b-lock'), /would clash/],
      [middleware('b.lock'), /would clash/],
      [ingress(host, { metadata: { name: 'b' } }), /would clash/],
      [ingress(host, { backend: { name: 'b--web' } }), /would clash/],
      [ingress(host, { backend: { name: 'b', port: { name: 'web-http' } } }), /would clash/],
      [withTls(host, 'b-web--tls'), /would clash/],
    ],
    'raises its rights no higher, and gives them to no outsider': () => [
      roleBinding('pcloud-tenant', account(own)),
      [roleBinding('cluster-admin', account(own)), /not currently held/],
      [roleBinding('pcloud-tenant', account(other)), /its own service accounts/],
      [
        roleBinding('pcloud-tenant', { kind: 'Group', name: 'system:authenticated' }),
        /its own service accounts/,
      ],
    ],
    'makes no token that outlasts a pod': () => [
      token('Opaque'),
      [token('kubernetes.io/service-account-token'), /lasting token/],
      [pod({ serviceAccountName: 'pcloud' }), /cannot run as pcloud/],
    ],
    'does not pose as the platform': () => [
      labelled('kustomize', own),
      [labelled('kustomize', 'flux-system'), /labels of another namespace/],
      [labelled('helm', 'flux-system'), /labels of another namespace/],
      [configMap('pcloud-access'), /reserved for the platform/],
    ],
    "borrows none of Flux's own rights": () => [
      kustomization('later', after(own)),
      [kustomization('later', after('flux-system')), /another namespace/],
      [helmRelease('later', 'chart', after(other)), /another namespace/],
      [helmRelease('borrowed', 'chart', {}, { namespace: other }), /chart from another namespace/],
      [kustomization('remote', { kubeConfig: { secretRef: { name: 'config' } } }), /kubeConfig/],
      [object('source.toolkit.fluxcd.io/v1', 'GitRepository', 'source'), /cannot create resource/],
    ],
    'opens no hole in its network policy': () => [
      object('policy/v1', 'PodDisruptionBudget', 'web'),
      [object('networking.k8s.io/v1', 'NetworkPolicy', 'open'), /cannot create resource/],
    ],
  };

  test.for(Object.keys(guards))('%s', async (guard) => {
    const [allowed, ...refused] = guards[guard]();
    expect(await create(allowed, asTenant, '--dry-run=server')).toMatchObject({ exitCode: 0 });
    for (const [manifest, reason] of refused) {
      const { stderr } = await create(manifest, asTenant, '--dry-run=server', '--validate=false');
      expect.soft(stderr, JSON.stringify(manifest)).toMatch(reason);
    }
  });

  test("reads its own secrets and no one else's", async () => {
    const read = (namespace: string) => lab.kubectl(asTenant, 'get', 'secret/pcloud-age', '-n', namespace);
    expect((await read(own)).exitCode).toBe(0);
    for (const namespace of [other, 'flux-system'])
      expect((await read(namespace)).stderr).toContain('Forbidden');
  });

  test('changes neither its namespace nor what the platform put there', async () => {
    const change = (...words: string[]) => lab.kubectl(asTenant, '-n', own, '--dry-run=server', ...words);
    expect((await change('label', 'serviceaccount/default', 'a=b')).exitCode).toBe(0);
    for (const target of [
      'secret/pcloud-age',
      'serviceaccount/pcloud',
      'rolebinding/pcloud',
      'kustomization/pcloud',
    ]) {
      expect((await change('label', target, 'a=b')).stderr).toContain('belongs to the platform');
      expect((await change('delete', target)).stderr).toContain('belongs to the platform');
    }
    for (const target of [
      `namespace/${own}`,
      'resourcequota/pcloud',
      'networkpolicy/pcloud',
      'gitrepository/pcloud',
    ]) {
      expect((await change('patch', target, '--type=merge', '-p={}')).stderr).toContain('Forbidden');
    }
  });

  test("cert-manager's HTTP-01 solver passes, in its default form", async () => {
    const annotations = { 'traefik.ingress.kubernetes.io/router.entrypoints': 'web' };
    const path = '/.well-known/acme-challenge/token';
    for (const manifest of [
      service({ type: 'NodePort' }, solver),
      ingress(host, { path, metadata: { ...solver, annotations } }),
    ]) {
      expect(await create(manifest, '--dry-run=server')).toMatchObject({ exitCode: 0 });
    }
  });

  test("does not bind another's retained volume, which its owner gets back", async () => {
    const volumeOf = async (namespace: string, name: string) => {
      const { spec, status } = await lab.get('pvc', name, '-n', namespace);
      return status.phase === 'Bound' ? spec.volumeName : undefined;
    };
    const claimAsOwner = () =>
      lab.output(['kubectl', 'create', '-n', other, '-f', '-'], { input: JSON.stringify(claim('photos')) });
    await claimAsOwner();
    await expect.poll(() => volumeOf(other, 'photos')).toBeDefined();
    const volumeName = await volumeOf(other, 'photos');
    await lab.output(['kubectl', 'delete', 'pvc/photos', '-n', other]);
    await lab.output(['kubectl', 'patch', 'pv', volumeName, '-p={"spec":{"claimRef":{"uid":null}}}']);

    expect((await create(claim('photos', { volumeName }), asTenant)).exitCode).toBe(0);
    await expect
      .poll(() => lab.output(['kubectl', 'events', '-n', own, '--for=pvc/photos']))
      .toContain('already bound to a different claim');
    await claimAsOwner();
    await expect.poll(() => volumeOf(other, 'photos')).toBe(volumeName);
    expect(await volumeOf(own, 'photos')).toBeUndefined();
  });
});

describe("a commit to the environment's repo", () => {
  const marker = (name: string, namespace = own) => configMap({ name: `from-${name}`, namespace });
  const relabelled = object('v1', 'Namespace', {
    name: own,
    labels: { 'pod-security.kubernetes.io/enforce': 'privileged' },
  });
  const source = (namespace: string) => ({ sourceRef: { kind: 'GitRepository', name: 'pcloud', namespace } });
  const inOwn = (name: string) => ({ name, namespace: own });

  // Each is a Kustomization of its own: what it applies, what its spec adds, and how it must end.
  const units: Record<string, [object, object, RegExp]> = {
    'a-plain-object': [marker('a-plain-object'), {}, /^True/],
    'another-namespace': [marker('another-namespace', other), {}, /^False.*forbidden/is],
    'another-account': [
      marker('another-account', other),
      { serviceAccountName: 'kustomize-controller' },
      /^False.*iso:kustomize-controller/s,
    ],
    'a-cluster-wide-object': [
      object('rbac.authorization.k8s.io/v1', 'ClusterRole', 'mine'),
      {},
      /^False.*forbidden/is,
    ],
    'its-own-namespace': [relabelled, {}, /^False.*forbidden/is],
    'a-neighbours-source': [marker('source'), source(other), /^False.*cross-namespace/s],
    'the-platforms-source': [marker('source'), source('flux-system'), /^False.*cross-namespace/s],
    'the-platforms-object': [
      object('v1', 'ServiceAccount', inOwn('pcloud')),
      {},
      /^False.*belongs to the platform/s,
    ],
  };
  const platformsChart = { kind: 'HelmChart', name: 'flux-system-traefik', namespace: 'flux-system' };
  const releases: Record<string, [object, RegExp]> = {
    'an-ordinary-chart': [{}, /^True/],
    'a-chart-from-the-platform': [{ chart: undefined, chartRef: platformsChart }, /^False.*cross-namespace/s],
    'the-platforms-release': [{ releaseName: 'traefik', storageNamespace: 'traefik' }, /^False.*forbidden/is],
    'a-chart-for-a-neighbour': [{ targetNamespace: other }, /^False.*forbidden/is],
  };
  const rules = [
    { apiGroups: [''], resources: ['endpoints', 'pods'], verbs: ['get', 'list', 'watch'] },
    { apiGroups: [''], resources: ['events'], verbs: ['create', 'patch'] },
    { apiGroups: ['coordination.k8s.io'], resources: ['leases'], verbs: ['get', 'create', 'update'] },
  ];
  let repo: HandCheckout;

  beforeAll(async () => {
    repo = await handCheckout(lab, own);
    await lab.output(['helm', 'create', 'ordinary'], { cwd: repo.folder });
    const flux = [
      ...Object.entries(units).map(([name, [, spec]]) =>
        kustomization(inOwn(name), { path: `./tries/${name}`, ...spec }),
      ),
      ...Object.entries(releases).map(([name, [spec]]) => helmRelease(inOwn(name), './ordinary', spec)),
    ];
    await repo.push('Try the guards', {
      ...Object.fromEntries(
        Object.entries(units).map(([name, [manifest]]) => [
          `tries/${name}/object.yaml`,
          JSON.stringify(manifest),
        ]),
      ),
      'ordinary/templates/role.yaml': JSON.stringify(
        object('rbac.authorization.k8s.io/v1', 'Role', 'leader', { rules }),
      ),
      'tries.yaml': flux.map((each) => JSON.stringify(each)).join('\n---\n'),
      'kustomization.yaml': (text) => text.replace(/^( *- )apps$/m, '$&\n$1tries.yaml'),
    });
    await askFluxToLook(own, 'pcloud');
  });

  test.for(Object.keys(units))('that applies %s', async (name) => {
    await expect.poll(() => readiness(own, 'kustomization', name)).toMatch(units[name][2]);
  });

  test.for(Object.keys(releases))('that installs %s', async (name) => {
    await expect.poll(() => readiness(own, 'helmrelease', name)).toMatch(releases[name][1]);
  });

  test('opens no secret that is encrypted for a neighbour', async () => {
    const secret = (name: string) => object('v1', 'Secret', inOwn(name), { stringData: { word: 'private' } });
    for (const [reader, ending] of [
      [own, /^True/],
      [other, /^False.*decrypt/s],
    ] as const) {
      const identity = await secretText(reader, 'pcloud-age', 'current.agekey');
      const file = await encryptSecret(secret(reader) as any, [await recipientOf(identity)]);
      const decryption = { provider: 'sops', secretRef: { name: 'pcloud-age' } };
      const unit = kustomization(inOwn(`for-${reader}`), { path: `./tries/for-${reader}`, decryption });
      await repo.push(`Add a secret for ${reader}`, {
        [`tries/for-${reader}/secret.yaml`]: file,
        'tries.yaml': (text) => `${text}\n---\n${JSON.stringify(unit)}`,
      });
      await askFluxToLook(own, 'pcloud');
      await expect.poll(() => readiness(own, 'kustomization', `for-${reader}`)).toMatch(ending);
    }
  });

  // Flux retries a failure after 30 s, and gives up on a run after 2 minutes.
  test('that is broken holds back no other app, and no other environment', async () => {
    expect(await readiness(own, 'kustomization', 'another-namespace')).toMatch(/^False/);
    await lab.output(['pcloud', 'app', 'install', 'podinfo', '--env', own]);

    await repo.push('Break the list', { 'tries.yaml': 'not: [yaml' });
    const unit = `environments/${own}/manifests/account.yaml`;
    const original = platform.read(unit);
    await platform.push('Break an environment', { [unit]: 'not: [yaml' });
    try {
      await Promise.all([askFluxToLook(own, 'pcloud'), askFluxToLook('flux-system', `env-${own}`)]);
      await expect.poll(() => readiness(own, 'kustomization', 'pcloud')).toMatch(/^False/);
      await expect.poll(() => readiness('flux-system', 'kustomization', `env-${own}`)).toMatch(/^False/);
      await lab.output(['pcloud', 'env', 'create', 'bystander']);
      await lab.output(['pcloud', 'app', 'install', 'podinfo', '--env', other]);
    } finally {
      await platform.push('Mend the environment', { [unit]: original });
      await askFluxToLook('flux-system', `env-${own}`);
    }
  });

  test('that takes it all out again is not held up by the guards', async () => {
    await repo.push('End the tries', { 'kustomization.yaml': (text) => text.replace(/.*tries.yaml\n/, '') });
    await askFluxToLook(own, 'pcloud');
    await expect
      .poll(async () =>
        (await lab.get('kustomizations,helmreleases', '-n', own)).items.map(({ metadata }) => metadata.name),
      )
      .toEqual(['app-pihole', 'app-podinfo', 'pcloud', 'pihole', 'podinfo']);
  });
});

test('an environment is not created where a neighbour already holds its route names', async () => {
  expect((await lab.pcloud('env', 'create', `${own}-pihole`)).stderr).toContain(
    'with the Ingress pihole in "iso"',
  );
  expect((await lab.pcloud('env', 'create', `${own}-pi`, '--dry-run')).exitCode).toBe(0);
});

async function secretText(namespace: string, name: string, key: string) {
  return Buffer.from((await lab.get('secret', name, '-n', namespace)).data[key], 'base64').toString();
}

test('the deploy key reads its own repo, and nothing else', async () => {
  const key = join(lab.paths.work, 'iso-deploy-key');
  writeFileSync(key, await secretText(own, 'pcloud-deploy-key', 'identity'), { mode: 0o600 });
  const ssh = (await platform.git('config', 'core.sshCommand')).replace(
    /IdentityFile="[^"]*"/,
    `IdentityFile=${key}`,
  );
  const url = await platform.git('remote', 'get-url', 'origin');
  const git = (...args: string[]) => lab.run(['git', ...args], { env: { GIT_SSH_COMMAND: ssh } });

  expect((await git('clone', `${url}/${own}`, 'by-deploy-key')).exitCode).toBe(0);
  for (const words of [
    ['ls-remote', url],
    ['ls-remote', `${url}/${other}`],
    ['-C', 'by-deploy-key', 'push', 'origin', 'HEAD:refs/heads/new'],
  ]) {
    expect((await git(...words)).stderr).toContain('not authorized');
  }
});

describe('network policy, evaluated as data,', () => {
  let policies: any[];
  const podIn = (namespace: string, labels = {}) => ({ namespace, labels });
  async function livePod(namespace: string, selector: string) {
    return podIn(
      namespace,
      (await lab.get('pods', '-n', namespace, '-l', selector)).items[0].metadata.labels,
    );
  }
  beforeAll(async () => {
    policies = (await lab.get('networkpolicies', '-A')).items;
  });

  test('lets in the ingress, monitoring, the environment itself and declared ports', async () => {
    const pihole = await livePod(own, 'app.kubernetes.io/instance=pihole');
    const traefik = await livePod('traefik', 'app.kubernetes.io/name=traefik');
    for (const caller of [traefik, podIn('monitoring'), podIn(own)]) {
      expect(letsIn(policies, caller, pihole, 80)).toBe(true);
    }
    for (const caller of [podIn(other), podIn(other, traefik.labels), podIn('default'), undefined]) {
      expect(letsIn(policies, caller, pihole, 80)).toBe(false);
      expect(letsIn(policies, caller, pihole, 53, 'UDP')).toBe(true);
      expect(letsIn(policies, caller, podIn(own), 53, 'UDP')).toBe(false);
    }
  });

  test.for([
    ["Longhorn's API", 'longhorn-system', 'app=longhorn-manager', 9500],
    ["Flux's artifact server", 'flux-system', 'app=source-controller', 9090],
    ["Flux's metrics", 'flux-system', 'app=kustomize-controller', 8080],
  ] as const)('keeps an environment from %s', async ([, namespace, selector, port]) => {
    const target = await livePod(namespace, selector);
    expect(letsIn(policies, target, target, port)).toBe(true);
    expect(letsIn(policies, podIn(own, target.labels), target, port)).toBe(false);
  });

  test("keeps everyone from Longhorn's UI, and nobody from its webhook", async () => {
    expect(letsIn(policies, podIn(own), await livePod('longhorn-system', 'app=longhorn-ui'), 8000)).toBe(
      false,
    );
    expect(letsIn(policies, undefined, await livePod('longhorn-system', 'app=longhorn-manager'), 9502)).toBe(
      true,
    );
  });
});

test("an environment's namespace can be deleted under the guards", async () => {
  const labels = { 'pcloud/environment': 'doomed' };
  const platforms = { 'kustomize.toolkit.fluxcd.io/namespace': 'flux-system' };
  const domain = (name: string) => ({ 'pcloud/domain': name });
  const items = [
    object('v1', 'Namespace', { name: 'doomed', labels, annotations: domain('doomed.test') }),
    configMap({ name: 'pcloud', namespace: 'doomed', labels: platforms }),
    ingress('doomed.test', { metadata: { namespace: 'doomed' } }),
  ];
  await lab.output(['kubectl', 'create', '-f', '-'], {
    input: JSON.stringify({ apiVersion: 'v1', kind: 'List', items }),
  });
  // The garbage collector must drop its finalizer from an Ingress that the new domain outlaws.
  await lab.output(['kubectl', 'annotate', '--overwrite', 'namespace/doomed', 'pcloud/domain=moved.test']);
  await lab.output([
    'kubectl',
    'delete',
    'ingress/web',
    '-n',
    'doomed',
    '--cascade=foreground',
    '--timeout=60s',
  ]);
  expect(await lab.kubectl('delete', 'namespace/doomed', '--timeout=90s')).toMatchObject({ exitCode: 0 });
});
