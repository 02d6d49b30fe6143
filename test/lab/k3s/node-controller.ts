import { strategicPatch } from '../kube/api.ts';
import { forEach, reconcile } from '../kube/watch.ts';
import { type K3sCluster, etcdFolder } from './cluster.ts';

export const etcdAnnotation = (name: string) => `etcd.k3s.cattle.io/${name}`;
export const passwordSecretOf = (node: string) => ({
  name: `${node}.node-password.k3s`,
  namespace: 'kube-system',
});
export const nodeFinalizer = 'wrangler.cattle.io/node';

/** What k3s does when a Node is deleted or changes. */
export function watchNodes(cluster: K3sCluster) {
  const { api } = cluster.scope;
  void reconcile(cluster.scope, ['Node'], (nodes) =>
    forEach(nodes, async (node) => {
      const { name, annotations = {}, deletionTimestamp, finalizers = [] } = node.metadata;
      const member = annotations[etcdAnnotation('node-name')];
      if (deletionTimestamp && finalizers.includes(nodeFinalizer)) {
        removeMember(cluster, member);
        await api.remove('Secret', passwordSecretOf(name));
        await api.patch(
          'Node',
          { name },
          { metadata: { finalizers: finalizers.filter((it) => it !== nodeFinalizer) } },
        );
      } else if (
        member &&
        annotations[etcdAnnotation('remove')] === 'true' &&
        !annotations[etcdAnnotation('removed-node-name')]
      ) {
        removeMember(cluster, member);
        const changed = { 'removed-node-name': member, 'node-name': null, 'node-address': null };
        const entries = Object.entries(changed).map(([key, value]) => [etcdAnnotation(key), value]);
        await api.patch('Node', { name }, { metadata: { annotations: Object.fromEntries(entries) } });
      } else if (cluster.members.has(member)) {
        await showVoter(cluster, node, cluster.isServedBy(cluster.members.get(member)!.address));
      }
    }),
  );
}

/** etcd refuses a removal that would cost it its quorum. The Node then stays, and this is tried again. */
function removeMember(cluster: K3sCluster, name: string) {
  const member = cluster.members.get(name);
  if (!member) return;
  if (!cluster.isMajorityUp([...cluster.members.values()].filter((it) => it !== member))) {
    throw new Error('etcdserver: re-configuration failed due to not enough started members');
  }
  cluster.members.delete(name);
  const run = [...cluster.servers].find(({ host }) => host.address === member.address);
  run?.host.disk.write(`${etcdFolder}/tombstone`, '');
  run?.fail('this node has been removed from the cluster - please restart k3s to rejoin the cluster');
}

async function showVoter({ scope }: K3sCluster, node: any, isUp: boolean) {
  const condition = isUp
    ? { status: 'True', reason: 'MemberNotLearner', message: 'Node is a voting member of the etcd cluster' }
    : { status: 'False', reason: 'Unhealthy', message: 'Node is unhealthy' };
  const type = 'EtcdIsVoter';
  if (node.status.conditions.some((it) => it.type === type && it.status === condition.status)) return;
  await scope.api.setStatus('Node', node, { conditions: [{ type, ...condition }] }, strategicPatch);
}
