// One cluster that gains someone else's parts, test by test, and is then bootstrapped around them.
import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { chartFileName, upstreamCharts } from '../../src/model/versions.ts';
import { type Lab, startLab } from '../lab/harness.ts';
import { addressPool, ingressIp } from '../lab/layout.ts';
import { makeSshKey } from './support/admin-key.ts';
import { visit } from './support/visit.ts';

let lab: Lab;
beforeAll(async () => {
  lab = await startLab();
});
afterAll(() => lab?.stop());

const kubectl = (words, ...more) => lab.output(['kubectl', ...words.split(' '), ...more]);
const apply = (apiVersion, kind, metadata, spec) =>
  expect
    .poll(() =>
      lab.run(['kubectl', 'apply', '-f', '-'], {
        input: JSON.stringify({ apiVersion, kind, metadata, spec }),
      }),
    )
    .toMatchObject({ exitCode: 0 });

async function refusal() {
  const everything = () => kubectl('get namespaces,configmaps,secrets,crds,clusterroles -A -o name');
  const before = await everything();
  const { exitCode, stderr } = await lab.pcloud('bootstrap');
  expect(exitCode, stderr).toBe(1);
  expect(await everything()).toBe(before);
  expect(existsSync(join(lab.paths.home, '.config/pcloud'))).toBe(false);
  return stderr;
}

test("refuses k3s's ServiceLB until it is disabled", async () => {
  await kubectl('wait --for=create configmap/kube-root-ca.crt -n kube-system');
  const startedAs = (...words) =>
    kubectl('annotate nodes --all --overwrite', `k3s.io/node-args=${JSON.stringify(words)}`);
  await startedAs('--debug', 'server', '--disable', 'traefik', '--node-name', 'servicelb');
  expect(await refusal()).toContain("k3s's ServiceLB");

  // The server runs no agent, so only the account that ServiceLB made gives it away.
  await startedAs('agent', '--server', 'https://server.lab.test:6443');
  await kubectl('create serviceaccount svclb -n kube-system');
  expect(await refusal()).toContain("k3s's ServiceLB");

  await startedAs('server', '--disable', 'local-storage', '--disable', 'traefik, servicelb');
  expect(await lab.pcloud('bootstrap', '--dry-run')).toMatchObject({ exitCode: 0 });
});

test('refuses a load balancer that is not MetalLB', async () => {
  await kubectl('create service loadbalancer theirs --tcp=80');
  const status = { loadBalancer: { ingress: [{ ip: '192.168.77.50' }] } };
  await kubectl('patch service theirs --subresource=status -p', JSON.stringify({ status }));
  expect(await refusal()).toMatch(/a load balancer, which gave 192.168.77.50 to the Service default\/theirs/);
  await kubectl('delete service theirs');
});

test('names a foreign MetalLB, Longhorn, ingress, cert-manager and Flux before any change', async () => {
  const prompt = { readinessProbe: { initialDelaySeconds: 0, periodSeconds: 1 } };
  const install = (chart, namespace, values) => {
    const file = join(lab.paths.charts, chartFileName(chart, upstreamCharts[chart].version));
    const flags = ['-n', namespace, '--create-namespace', '--wait', '-f', '-'];
    return lab.output(['helm', 'install', chart, file, ...flags], { input: JSON.stringify(values) });
  };
  const loadBalancer = async () => {
    await install('metallb', 'metallb-system', {
      frrk8s: { enabled: false },
      controller: prompt,
      speaker: prompt,
    });
    const metadata = { name: 'theirs', namespace: 'metallb-system' };
    await apply('metallb.io/v1beta1', 'IPAddressPool', metadata, { addresses: [addressPool] });
    await apply('metallb.io/v1beta1', 'L2Advertisement', metadata, {});
  };
  const issuer = async () => {
    await install('cert-manager', 'cert-manager', { crds: { enabled: true }, webhook: prompt });
    await apply('cert-manager.io/v1', 'ClusterIssuer', { name: 'self' }, { selfSigned: {} });
    await apply('cert-manager.io/v1', 'ClusterIssuer', { name: 'theirs' }, { ca: { secretName: 'root' } });
    const root = {
      isCA: true,
      commonName: 'root',
      secretName: 'root',
      issuerRef: { kind: 'ClusterIssuer', name: 'self' },
    };
    await apply('cert-manager.io/v1', 'Certificate', { name: 'root', namespace: 'cert-manager' }, root);
  };
  const service = { annotations: { 'metallb.io/loadBalancerIPs': ingressIp } };
  const flux = await lab.output(['flux', 'install', '--export']);
  const fluxCrds = flux
    .split(/^---\n/m)
    .filter((text) => /^kind: CustomResourceDefinition/m.test(text))
    .join('---\n');
  await Promise.all([
    loadBalancer(),
    issuer(),
    install('longhorn', 'longhorn-system', {}),
    install('traefik', 'edge', { ...prompt, service, ingressClass: { name: 'edge' } }),
    lab.output(['kubectl', 'create', '-f', '-'], { input: fluxCrds }),
  ]);
  await kubectl('wait --for=create secret/root -n cert-manager');

  const said = await refusal();
  expect(said).toMatch(/MetalLB\s+Set existing.loadBalancer/);
  expect(said).toMatch(/Longhorn\s+Set existing.storageClass/);
  expect(said).toMatch(/an ingress controller \(class edge\)\s+Set existing.ingressClass/);
  expect(said).toMatch(/cert-manager\s+Set existing.issuer/);
  expect(said).toMatch(/Flux\s+pcloud needs a Flux of its own/);
  await lab.output(['kubectl', 'delete', '-f', '-'], { input: fluxCrds });
});

test('uses them under `existing` up to an app over HTTPS, with an ECDSA key and a KUBECONFIG list', async () => {
  const theirs = async () => {
    const kinds = 'deployments,daemonsets,pods,ingressclasses,storageclasses,ipaddresspools,clusterissuers';
    const objects = [
      ...(await lab.get(kinds, '-A')).items,
      ...(await lab.get('secrets', '-A', '-l', 'owner=helm')).items,
    ];
    return objects
      .filter(({ metadata }) => !['flux-system', 'soft-serve', 'home'].includes(metadata.namespace))
      .map(({ kind, metadata: { name, uid, generation, labels } }) => ({
        kind,
        name,
        uid,
        generation,
        labels,
      }));
  };
  await kubectl('wait --for=create daemonset/longhorn-csi-plugin -n longhorn-system');
  await expect.poll(() => kubectl('get pods -n longhorn-system')).toContain('longhorn-csi-plugin');
  const before = await theirs();

  // Neither file works alone, and the second and Helm's own variable both point elsewhere.
  const { clusters, users, contexts } = parse(readFileSync(lab.paths.kubeconfig, 'utf8'));
  const decoy = {
    name: 'decoy',
    cluster: { server: 'https://127.0.0.1:1' },
    context: { cluster: 'decoy', user: 'lab' },
  };
  const files = [
    { 'current-context': 'lab', contexts, users },
    {
      'current-context': 'decoy',
      contexts: [{ name: decoy.name, context: decoy.context }],
      clusters: [{ name: decoy.name, cluster: decoy.cluster }, ...clusters],
    },
  ].map((config, index) => {
    const path = join(lab.paths.home, `kubeconfig-${index}`);
    writeFileSync(path, stringify({ apiVersion: 'v1', kind: 'Config', ...config }), { mode: 0o600 });
    return path;
  });
  const env = {
    KUBECONFIG: files.join(':'),
    HELM_KUBECONTEXT: 'decoy',
    HELM_KUBEAPISERVER: decoy.cluster.server,
  };
  const pcloud = (words) => lab.output(['pcloud', ...words.split(' ')], { env });

  const existing = { loadBalancer: true, storageClass: 'longhorn', ingressClass: 'edge', issuer: 'theirs' };
  const adminPrivKey = await makeSshKey(lab, 'ecdsa');
  appendFileSync(join(lab.paths.work, 'pcloud.yaml'), stringify({ existing, adminPrivKey }));
  await pcloud('bootstrap');
  await pcloud('env create home');
  await pcloud('app install vaultwarden --env home');

  const { data } = await lab.get('secret', 'root', '-n', 'cert-manager');
  expect(await visit(lab, 'vaultwarden.home.lab.test', atob(data['tls.crt']))).toMatchObject({
    namespace: 'home',
  });
  expect(await kubectl('get networkpolicies -n home -o jsonpath={..values}')).toContain('"edge"');
  expect((await lab.get('helmreleases', '-A')).items.map(({ metadata }) => metadata.name).sort()).toEqual([
    'soft-serve',
    'vaultwarden',
  ]);
  expect(await theirs()).toEqual(expect.arrayContaining(before));
  expect(await pcloud('bootstrap')).toMatch(/^Nothing to change/);
});

test("keeps pcloud's volumes although their class would delete them", async () => {
  expect((await lab.get('storageclass', 'longhorn')).reclaimPolicy).toBe('Delete');
  const folder = await lab.claimFolder('home', (await lab.get('pvc', '-n', 'home')).items[0].metadata.name);
  await lab.output(['pcloud', 'app', 'remove', 'vaultwarden', '--env', 'home', '--yes']);
  expect((await lab.get('pvc', '-n', 'home')).items).toMatchObject([{ status: { phase: 'Bound' } }]);
  expect(existsSync(folder)).toBe(true);
});
