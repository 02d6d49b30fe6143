import type { Observer } from '../../health/observer.ts';
import type { Reader } from '../../health/reader.ts';
import { failed, ready, waiting, wordsOf, worst, type Verdict } from '../../health/verdict.ts';
import { waitUntilReady, type WaitOptions } from '../../health/wait.ts';
import { kinds } from '../../kube/kinds.ts';
import { refOf, type LiveObject } from '../../kube/objects.ts';
import { isReady, nodeNamed, versionOf, type ClusterNode } from '../../model/nodes.ts';
import { isHealthy, type Replica } from '../../plan/machines/replicas.ts';
import { longhorn } from '../../plan/platform/components.ts';
import { takesPods } from '../cluster-facts.ts';

type Volume = LiveObject<{ numberOfReplicas: number }, { state?: string; robustness?: string }>;

export function awaitNodes(
  observer: Observer,
  names: string[],
  options: WaitOptions,
  version?: string,
): Promise<void> {
  const judge = async (reader: Reader): Promise<Verdict> => {
    const nodes = await reader.list<ClusterNode>(kinds.Node);
    return worst(names.map((name) => judgeNode(name, nodeNamed(nodes, name), version)));
  };
  return waitUntilReady(observer, judge, options);
}

function judgeNode(name: string, node: ClusterNode | undefined, version?: string): Verdict {
  const ref = { ...kinds.Node, name };
  if (!node) return waiting(ref, 'has not registered');
  if (version && versionOf(node) !== version) return waiting(ref, `still runs ${versionOf(node)}`);
  const condition = node.status?.conditions?.find(({ type }) => type === 'Ready');
  return isReady(node) ? ready : waiting(ref, wordsOf(condition) || 'not ready');
}

/** Until every volume in use has all the replicas that the cluster has room for. */
export function awaitReplicas(observer: Observer, options: WaitOptions): Promise<void> {
  const judge = async (reader: Reader): Promise<Verdict> => {
    const [nodes, volumes, replicas] = await Promise.all([
      reader.list<ClusterNode>(kinds.Node),
      reader.list<Volume>(kinds.LonghornVolume, longhorn.namespace),
      reader.list<Replica>(kinds.LonghornReplica, longhorn.namespace),
    ]);
    const room = nodes.filter((node) => takesPods(node) && !node.spec.unschedulable).length;
    const judgeVolume = (volume: Volume): Verdict => {
      const { metadata, spec, status } = volume;
      if (status?.robustness === 'faulted') return failed(refOf(volume), 'has no working replica');
      if (status?.state === 'attaching') return waiting(refOf(volume), 'is being attached');
      const wanted = Math.min(spec.numberOfReplicas, room);
      const own = replicas.filter((replica) => replica.spec.volumeName === metadata.name);
      const healthy = own.filter((replica) => isHealthy(replica, nodes)).length;
      return status?.robustness === 'degraded' && healthy < wanted
        ? waiting(refOf(volume), `${healthy} of ${wanted} replicas are healthy`)
        : ready;
    };
    return worst(volumes.map(judgeVolume));
  };
  return waitUntilReady(observer, judge, options);
}
