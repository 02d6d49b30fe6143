import { kinds } from '../../kube/kinds.ts';
import type { Kube } from '../../kube/kube.ts';
import type { Node } from '../cluster-facts.ts';

/** Whether k3s's ServiceLB is on. It serves every LoadBalancer Service on the nodes' own addresses. */
export async function runsServiceLb(kube: Kube, nodes: Node[]): Promise<boolean> {
  if (serversWith('servicelb', nodes)) return true;
  // A server that runs no agent has no Node. Then the account that ServiceLB makes as it starts has to tell.
  const areServersHidden = nodes.flatMap(k3sArguments).length > 0 && serversOf(nodes).length === 0;
  const traces = await Promise.all([
    kube.list(kinds.DaemonSet, { labelSelector: 'svccontroller.k3s.cattle.io/svcname' }),
    areServersHidden ? kube.list(kinds.ServiceAccount, { fieldSelector: 'metadata.name=svclb' }) : [],
  ]);
  return traces.flat().length > 0;
}

/** Whether a k3s server has left this packaged part on. */
export function serversWith(part: string, nodes: Node[]): boolean {
  return serversOf(nodes).some((words) => !valuesOf('--disable', words).includes(part));
}

export function howToDisable(part: string): string {
  return `${part} to \`disable\` in /etc/rancher/k3s/config.yaml on each server, and restart k3s`;
}

/** The whole range of pod addresses, of which each Node shows only its own slice. */
export function k3sPodRanges(nodes: Node[]): string[] {
  return serversOf(nodes).flatMap((words) =>
    words.includes('--cluster-cidr') ? valuesOf('--cluster-cidr', words) : ['10.42.0.0/16'],
  );
}

function serversOf(nodes: Node[]): string[][] {
  return nodes
    .flatMap(k3sArguments)
    .filter((words) => words.find((word) => /^(server|agent)$/.test(word)) === 'server');
}

/** k3s records its flags here, those from config.yaml included, with each `--flag=value` split in two. */
function k3sArguments({ metadata }: Node): string[][] {
  const recorded = metadata.annotations?.['k3s.io/node-args'];
  return recorded ? [JSON.parse(recorded) as string[]] : [];
}

function valuesOf(flag: string, words: string[]): string[] {
  const lists = words.filter((_, index) => words[index - 1] === flag);
  return lists.flatMap((list) => list.split(',')).map((name) => name.trim());
}
