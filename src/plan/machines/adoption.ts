import type { KubeObject } from '../../model/objects.ts';

/** A Service, an Ingress or a PersistentVolume. */
export interface StockUser extends KubeObject {
  spec: {
    type?: string;
    loadBalancerClass?: string;
    ingressClassName?: string;
    storageClassName?: string;
    claimRef?: { namespace: string; name: string };
  };
}

/** What stops with k3s's own load balancer, ingress and storage. */
export function whatStops(objects: StockUser[]): string {
  const names = (kind: string, uses: (spec: StockUser['spec']) => boolean): string[] =>
    objects
      .filter((object) => object.kind === kind && uses(object.spec))
      .map(({ metadata, spec }) => spec.claimRef ?? metadata)
      .map(({ namespace, name }) => `    ${namespace}/${name}`);
  const part = (title: string, effect: string, users: string[]): string[] =>
    users.length > 0 ? [`  ${title}. ${effect}:`, ...users] : [`  ${title}.`];
  return [
    'k3s restarts on each host, and these parts of it stop:',
    ...part(
      'Its load balancer',
      "These Services lose the nodes' addresses, and get one from the pool",
      names('Service', (spec) => spec.type === 'LoadBalancer' && !spec.loadBalancerClass),
    ),
    ...part(
      'Its Traefik, which takes every IngressRoute and Middleware with it',
      'These Ingresses are down until the new one runs, at a new address',
      names('Ingress', (spec) => (spec.ingressClassName ?? 'traefik') === 'traefik'),
    ),
    ...part(
      'Its local-path storage',
      'These claims keep their data, but no new one is served',
      names('PersistentVolume', (spec) => spec.storageClassName === 'local-path'),
    ),
  ].join('\n');
}
