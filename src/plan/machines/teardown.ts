import type { SurveyedHost } from '../../model/host-facts.ts';
import type { ClusterNode } from '../../model/nodes.ts';
import { splitFindings } from './check-hosts.ts';

/** pcloud has put k3s or its own settings there, or was interrupted while it took them away. */
export function isOurs({ facts: { k3s } }: SurveyedHost): boolean {
  return k3s.settings !== '' || k3s.restartPending || k3s.pinned !== undefined;
}

/** `clusterHash` is that of the context, if there is one, and `nodes` are known while a server answers. */
export function teardownProblems(
  hosts: SurveyedHost[],
  nodes: ClusterNode[] | undefined,
  clusterHash: string | undefined,
): string[] {
  const ours = hosts.filter(isOurs);
  const strangers = ours.filter(
    ({ facts: { k3s } }) => clusterHash && (k3s.clusterHash ?? clusterHash) !== clusterHash,
  );
  const unlisted = (nodes ?? []).filter(({ metadata }) => !hosts.some(({ name }) => name === metadata.name));
  const installed = hosts.some(({ facts }) => facts.k3s.stock)
    ? ours.filter(({ facts }) => !facts.k3s.stock)
    : [];
  return [
    ...strangers.map(({ host }) => `${host.host}: it belongs to another cluster than the context does`),
    ...(clusterHash ? [] : splitFindings(ours)),
    ...unlisted.map(
      ({ metadata: { name } }) =>
        `the node ${name} is not among the hosts, and would be left behind. List it, or remove it`,
    ),
    ...installed.map(
      ({ name }) =>
        `the adopted k3s stays, and may depend on ${name}. Run \`pcloud node remove ${name}\` first`,
    ),
  ];
}
