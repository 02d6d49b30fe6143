import { kinds } from '../../kube/kinds.ts';
import {
  hostAnnotation,
  isReady,
  isServerNode,
  nodeAddressOf,
  poolLabel,
  versionOf,
  type ClusterNode,
} from '../../model/nodes.ts';
import type { Role } from '../../model/machines.ts';
import { isHealthy, type Replica } from '../../plan/machines/replicas.ts';
import { isUpgrading } from '../../plan/machines/upgrade-order.ts';
import { longhorn } from '../../plan/platform/components.ts';
import { reachCluster } from '../connect.ts';
import type { Job } from '../job.ts';

export interface NodeRow {
  name: string;
  role: Role;
  pool?: string;
  state: 'Ready' | 'NotReady' | 'Cordoned' | 'Upgrading';
  version: string;
  address?: string;
  host?: string;
  /** Healthy copies of volumes. */
  replicas: number;
}

/** Asks the cluster alone, so it works while git or a machine is down. */
export async function listNodes(job: Job): Promise<NodeRow[]> {
  const kube = await reachCluster(job);
  const [nodes, replicas] = await Promise.all([
    kube.list<ClusterNode>(kinds.Node),
    kube.list<Replica>(kinds.LonghornReplica, { namespace: longhorn.namespace }),
  ]);
  const rows = nodes.map((node): NodeRow => {
    const { name, labels, annotations } = node.metadata;
    return {
      name,
      role: isServerNode(node) ? 'server' : 'worker',
      pool: labels?.[poolLabel],
      state: stateOf(node),
      version: versionOf(node),
      address: nodeAddressOf(node),
      host: annotations?.[hostAnnotation],
      replicas: replicas.filter((replica) => isHealthy(replica, [node])).length,
    };
  });
  return rows.sort(
    (a, b) => a.role.localeCompare(b.role) || a.name.localeCompare(b.name, 'en', { numeric: true }),
  );
}

function stateOf(node: ClusterNode): NodeRow['state'] {
  if (!isReady(node)) return 'NotReady';
  if (isUpgrading(node)) return 'Upgrading';
  return node.spec.unschedulable ? 'Cordoned' : 'Ready';
}
