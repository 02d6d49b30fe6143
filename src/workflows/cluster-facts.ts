import { addressOf, type Service } from '../health/judge-object.ts';
import { kinds } from '../kube/kinds.ts';
import type { Kube } from '../kube/kube.ts';
import type { LiveObject } from '../kube/objects.ts';
import { softServe, traefik } from '../plan/platform/components.ts';
import type { ClusterFacts } from '../plan/platform/settings.ts';

export type Node = LiveObject<
  { taints?: { key: string; effect: string }[]; unschedulable?: boolean; podCIDRs?: string[] },
  {
    addresses?: { type: string; address: string }[];
    allocatable?: Record<string, string>;
    nodeInfo?: { architecture?: string; kubeletVersion: string };
  }
>;

export async function readClusterFacts(
  kube: Kube,
): Promise<ClusterFacts & { nodes: Node[]; services: Service[] }> {
  const [nodes, services] = await Promise.all([
    kube.list<Node>(kinds.Node),
    kube.list<Service>(kinds.Service),
  ]);
  const others = services.filter(
    ({ metadata }) =>
      ![softServe, traefik].some(
        ({ name, namespace }) => name === metadata.name && namespace === metadata.namespace,
      ),
  );
  return {
    nodes,
    services,
    workerNodes: nodes.filter(takesPods).length,
    nodeAddresses: new Map(
      nodes.flatMap(
        ({ metadata, status }) => status?.addresses?.map(({ address }) => [address, metadata.name]) ?? [],
      ),
    ),
    serviceAddresses: new Map(
      others.flatMap((service) => {
        const address = addressOf(service);
        return address ? [[address, `${service.metadata.namespace}/${service.metadata.name}`]] : [];
      }),
    ),
  };
}

/** The taints that Kubernetes sets by itself, for a node that is down or cordoned, pass. */
export function takesPods({ spec }: Node): boolean {
  const lasting = spec.taints?.filter(({ key }) => !key.startsWith('node.kubernetes.io/')) ?? [];
  return lasting.every(({ effect }) => effect === 'PreferNoSchedule');
}
