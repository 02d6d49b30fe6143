// k3s's own load balancer: a DaemonSet for each Service, and the nodes' addresses in its status. It carries no traffic.
import { forEach, reconcile } from '../kube/watch.ts';
import type { K3sCluster } from './cluster.ts';

const namespace = 'kube-system';
const nameLabel = 'svccontroller.k3s.cattle.io/svcname';

export function runServiceLb(cluster: K3sCluster) {
  return reconcile(cluster.scope, ['Service', 'Node'], () => cluster.hasServiceLb && syncServiceLb(cluster));
}

export async function syncServiceLb({ scope: { api }, hasServiceLb, nodeNames }: K3sCluster) {
  const [all, sets] = await Promise.all([api.get('Service', {}), api.get('DaemonSet', { namespace })]);
  const services = all.items.filter(
    ({ spec }) => hasServiceLb && spec.type === 'LoadBalancer' && !spec.loadBalancerClass,
  );
  const nameOf = ({ metadata }: any) => `svclb-${metadata.name}-${metadata.uid.slice(0, 8)}`;
  const stale = sets.items.filter(
    ({ metadata }) => metadata.labels?.[nameLabel] && !services.some((it) => nameOf(it) === metadata.name),
  );
  await forEach(stale, ({ metadata }) => api.remove('DaemonSet', metadata));
  await forEach(services, async (service) => {
    const labels = {
      [nameLabel]: service.metadata.name,
      'svccontroller.k3s.cattle.io/svcnamespace': service.metadata.namespace,
    };
    const template = {
      metadata: { labels },
      spec: { containers: [{ name: 'lb', image: 'rancher/klipper-lb' }] },
    };
    const spec = { selector: { matchLabels: labels }, template };
    await api.create('DaemonSet', { metadata: { name: nameOf(service), namespace, labels }, spec });
    const ingress = [...nodeNames.keys()].map(({ address }) => ({ ip: address, ipMode: 'VIP' }));
    if (ingress.length > 0) await api.setStatus('Service', service, { loadBalancer: { ingress } });
  });
}
