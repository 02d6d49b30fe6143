import { parseYaml } from '../../formats/yaml.ts';
import { isServer, type SurveyedHost } from '../../model/host-facts.ts';
import { apiPort, type K3sConfig } from '../../model/k3s.ts';

/** MetalLB, our Traefik and Longhorn take their places. */
const stockParts = ['servicelb', 'traefik', 'local-storage'];

export function apiUrl(address: string): string {
  return `https://${address.includes(':') ? `[${address}]` : address}:${apiPort}`;
}

/** The address that k3s picks for the node, and so the one that the other nodes use. */
export function innerAddressOf({ host, facts, address }: SurveyedHost): string {
  const routed = [...facts.interfaces].find(([, name]) => name === facts.defaultInterface);
  return host.nodeIp ?? routed?.[0] ?? address;
}

/** Who a node is. Only the founder has no `joins`. */
export function identityOf(
  host: SurveyedHost,
  { joins, encryptsSecrets }: { joins?: SurveyedHost; encryptsSecrets: boolean },
): K3sConfig {
  const { nodeIp } = host.host;
  const { taints = [] } = host.pool;
  return {
    'node-name': host.name,
    ...(joins ? { server: apiUrl(innerAddressOf(joins)) } : { 'cluster-init': true }),
    ...(nodeIp && { 'node-ip': nodeIp, 'flannel-iface': host.facts.interfaces.get(nodeIp)! }),
    // Set at registration, so that no pod lands on the node before its taints do.
    ...(taints.length > 0 && { 'node-taint': taints }),
    ...(isServer(host) && { 'write-kubeconfig-mode': '0600', 'secrets-encryption': encryptsSecrets }),
  };
}

/**
 * The settings that pcloud keeps, as the host has them if those still do: a restart is never made just to name a
 * newer server in an older one's certificate. A key that ends in `+` adds to what other files say.
 */
export function settingsOf(
  host: SurveyedHost,
  servers: SurveyedHost[],
  apiName: string | undefined,
): K3sConfig {
  if (!isServer(host)) return {};
  const { settings, datastore } = host.facts.k3s;
  const present = (parseYaml(settings) ?? {}) as K3sConfig;
  const known = [present['tls-san+'] ?? []].flat() as string[];
  const needed = [apiName ?? [], host.address].flat();
  const wished = needed.every((name) => known.includes(name))
    ? []
    : [...needed, ...servers.map(({ address }) => address)];
  // This moves a lone server from SQLite to etcd, which others can join.
  const usesEtcd = present['cluster-init'] === true || (datastore === 'sqlite' && servers.length > 1);
  return {
    'disable+': stockParts,
    'tls-san+': [...new Set([...known, ...wished])],
    ...(usesEtcd && { 'cluster-init': true }),
  };
}
