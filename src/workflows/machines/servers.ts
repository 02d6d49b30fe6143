import { awaitNodeGone, isServing } from '../../hosts/server.ts';
import { stopService } from '../../hosts/service.ts';
import { hasCode } from '../../model/errors.ts';
import { isReady, isServerNode, type ClusterNode } from '../../model/nodes.ts';
import type { ServerHealth } from '../../plan/machines/quorum.ts';
import type { StepContext } from '../../steps/step.ts';
import { clusterOnHosts } from './cluster-on-hosts.ts';
import type { Target } from './survey.ts';

/** A Node stays Ready for most of a minute after its machine dies, so each server that we can reach is asked. */
export async function serverHealth(
  nodes: ClusterNode[],
  targets: Target[],
  unreachable: string[],
  signal: AbortSignal,
): Promise<ServerHealth> {
  const health = nodes.filter(isServerNode).map(async (node): Promise<[string, boolean]> => {
    const { name } = node.metadata;
    const target = targets.find((each) => each.name === name);
    if (!target) return [name, isReady(node) && !unreachable.includes(name)];
    const isUp = isServing(target.machine, signal).catch((error: unknown) => {
      if (!hasCode(error, 'unreachable')) throw error;
      return false;
    });
    return [name, await isUp];
  });
  return new Map(await Promise.all(health));
}

/**
 * A server that etcd has let go keeps running, and its API takes connections and never hears of a change again.
 * Ours may be among them, so another server is asked, and the stop sends them elsewhere.
 */
export async function stopOnceOutOfEtcd(
  leaver: Target,
  targets: Target[],
  { effect, signal }: StepContext,
): Promise<void> {
  const others = targets.filter((target) => target !== leaver);
  const held = await clusterOnHosts(others, signal);
  if (!held) return;
  await awaitNodeGone(held.contact.machine, leaver.name, signal);
  await effect(`stop k3s on ${leaver.name}`, () => stopService(leaver.machine, 'server', signal));
}
