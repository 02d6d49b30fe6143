import { firstFree, holds } from './pools.ts';

/** Picks a Service's address, keeping `current` if it still fits. `others` maps Services to theirs. */
export function allocate(service: any, current: string | undefined, pools: any[], others: Map<any, string>) {
  const annotated = annotation(service, 'loadBalancerIPs');
  if (annotated && service.spec.loadBalancerIP) {
    throw new Error('service can not have both metallb.io/loadBalancerIPs and svc.Spec.LoadBalancerIP');
  }
  const pinned = annotated?.trim() ?? service.spec.loadBalancerIP;
  const poolName = annotation(service, 'address-pool');
  const allowed = pools.filter(({ metadata }) => !poolName || metadata.name === poolName);
  if (poolName && allowed.length === 0) throw new Error(`unknown pool "${poolName}"`);

  const address = pinned ?? current;
  const pool = address && allowed.find((it) => holds(it, address));
  if (pool) {
    const [rival] = [...others].find(([other, its]) => its === address && !canShare(service, other)) ?? [];
    if (!rival) return { address, pool };
    const key = ({ metadata }) => `${metadata.namespace}/${metadata.name}`;
    throw new Error(`can't change sharing key for "${key(service)}", address also in use by ${key(rival)}`);
  }
  if (pinned) throw new Error(`["${pinned}"] is not allowed in config`);

  for (const candidate of allowed.filter(({ spec }) => poolName || spec.autoAssign !== false)) {
    const free = firstFree(candidate, new Set(others.values()));
    if (free) return { address: free, pool: candidate };
  }
  throw new Error('no available IPs');
}

function canShare(service: any, other: any): boolean {
  const key = annotation(service, 'allow-shared-ip');
  const clashes = (a) => other.spec.ports.some((b) => a.port === b.port && a.protocol === b.protocol);
  return Boolean(key) && key === annotation(other, 'allow-shared-ip') && !service.spec.ports.some(clashes);
}

function annotation({ metadata: { annotations } }: any, name: string): string | undefined {
  return annotations?.[`metallb.io/${name}`] ?? annotations?.[`metallb.universe.tf/${name}`];
}
