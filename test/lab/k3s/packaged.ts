// The components that k3s deploys unless they are disabled. Their pods are simulated.
import { stringify } from 'yaml';
import { ignore } from '../kube/api.ts';
import type { K3sCluster } from './cluster.ts';
import { dataFolder } from './config.ts';
import type { Run } from './run.ts';
import { syncServiceLb } from './service-lb.ts';

const namespace = 'kube-system';

function deployment(name: string, image: string, labels: object) {
  const template = { metadata: { labels }, spec: { containers: [{ name, image }] } };
  const spec = { selector: { matchLabels: labels }, template };
  return { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name, namespace, labels }, spec };
}

const traefikLabels = {
  'app.kubernetes.io/name': 'traefik',
  'app.kubernetes.io/instance': 'traefik-kube-system',
};

const components: Record<string, any[]> = {
  coredns: [deployment('coredns', 'rancher/mirrored-coredns-coredns', { 'k8s-app': 'kube-dns' })],
  traefik: [
    deployment('traefik', 'rancher/mirrored-library-traefik', traefikLabels),
    {
      apiVersion: 'v1',
      kind: 'Service',
      metadata: { name: 'traefik', namespace, labels: traefikLabels },
      spec: {
        type: 'LoadBalancer',
        selector: traefikLabels,
        ports: [
          { name: 'web', port: 80 },
          { name: 'websecure', port: 443 },
        ],
      },
    },
    {
      apiVersion: 'networking.k8s.io/v1',
      kind: 'IngressClass',
      metadata: {
        name: 'traefik',
        labels: traefikLabels,
        annotations: { 'ingressclass.kubernetes.io/is-default-class': 'true' },
      },
      spec: { controller: 'traefik.io/ingress-controller' },
    },
  ],
  'local-storage': [
    deployment('local-path-provisioner', 'rancher/local-path-provisioner', { app: 'local-path-provisioner' }),
    {
      apiVersion: 'storage.k8s.io/v1',
      kind: 'StorageClass',
      metadata: {
        name: 'local-path',
        annotations: { 'storageclass.kubernetes.io/is-default-class': 'true' },
      },
      provisioner: 'rancher.io/local-path',
      volumeBindingMode: 'WaitForFirstConsumer',
    },
  ],
};

export async function deployPackaged({ host: { disk }, config }: Run, cluster: K3sCluster) {
  const { api } = cluster.scope;
  const disabled = config.list('disable');
  cluster.hasServiceLb = !disabled.includes('servicelb');
  const work = Object.entries(components).flatMap(([name, objects]) => {
    const manifest = `${dataFolder}/server/manifests/${name}.yaml`;
    if (!disabled.includes(name)) {
      disk.write(manifest, objects.map((object) => stringify(object)).join('---\n'), 0o600);
      cluster.deployed.add(name);
      return objects.map((object) => api.send('POST', collectionOf(object), object).catch(ignore(409)));
    }
    disk.remove(manifest);
    // Objects of these names that k3s did not make are someone else's.
    if (!cluster.deployed.delete(name)) return [];
    return objects.map((it) =>
      api.send('DELETE', `${collectionOf(it)}/${it.metadata.name}`).catch(ignore(404)),
    );
  });
  await Promise.all(work);
  await syncServiceLb(cluster);
}

function collectionOf({ apiVersion, kind, metadata }: any): string {
  const root = apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`;
  const plural = kind.toLowerCase() + (kind.endsWith('s') ? 'es' : 's');
  return `${root}${metadata.namespace ? `/namespaces/${metadata.namespace}` : ''}/${plural}`;
}
