import { kinds } from '../../kube/kinds.ts';
import type { Kube } from '../../kube/kube.ts';
import type { Node } from '../cluster-facts.ts';

/** Whether k3s's ServiceLB is on. It serves every LoadBalancer Service on the nodes' own addresses. */
export async function runsServiceLb(kube: Kube, nodes: Node[]): Promise<boolean> {
  const k3sNodes = nodes.flatMap(k3sArguments);
  const servers = k3sNodes.filter(
    (words) => words.find((word) => /^(server|agent)$/.test(word)) === 'server',
  );
  if (servers.some((words) => !disabledBy(words).includes('servicelb'))) return true;
  // A server that runs no agent has no Node. Then the account that ServiceLB makes as it starts has to tell.
  const areServersHidden = k3sNodes.length > 0 && servers.length === 0;
  const traces = await Promise.all([
    kube.list(kinds.DaemonSet, { labelSelector: 'svccontroller.k3s.cattle.io/svcname' }),
    areServersHidden ? kube.list(kinds.ServiceAccount, { fieldSelector: 'metadata.name=svclb' }) : [],
  ]);
  return traces.flat().length > 0;
}

/** k3s records its flags here, those from config.yaml included, with each `--flag=value` split in two. */
function k3sArguments({ metadata }: Node): string[][] {
  const recorded = metadata.annotations?.['k3s.io/node-args'];
  return recorded ? [JSON.parse(recorded) as string[]] : [];
}

function disabledBy(words: string[]): string[] {
  const lists = words.filter((_, index) => words[index - 1] === '--disable');
  return lists.flatMap((list) => list.split(',')).map((name) => name.trim());
}
