import { isServing } from '../../hosts/server.ts';
import { hasCode } from '../../model/errors.ts';
import { isReady, isServerNode, type ClusterNode } from '../../model/nodes.ts';
import type { ServerHealth } from '../../plan/machines/quorum.ts';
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
