import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { connect } from 'node:tls';
import { X509Certificate } from 'node:crypto';
import { retry } from '../kube/waiting.ts';
import { apiPort, apiServerIp } from '../layout.ts';
import type { NodeSpec } from '../node/node-object.ts';
import type { Nodes } from '../node/nodes.ts';
import type { KeyPair } from './certificates.ts';
import { certifyApiServer } from './credentials.ts';
import { relay } from './forwarders.ts';
import type { Cluster } from './main.ts';

/** Opens an added cluster to the lab's network, and returns the calls by which the lab drives it. */
export function serveAsGuest({ settings, paths, ca }: Cluster, nodes: Nodes, admin: KeyPair) {
  const { address } = settings.guest!;
  writeFileSync('/proc/sys/net/ipv4/ip_forward', '1');
  // A simulated pod on a host's network listens on an address that lies in the host's namespace.
  writeFileSync('/proc/sys/net/ipv4/ip_nonlocal_bind', '1');
  relay(() => ({ host: apiServerIp, port: 443 })).listen(apiPort, address);
  nodes.serveLogsAt(address);
  return {
    credentials: async () => ({ ca, admin }),
    async certify(names: string[]) {
      const { cert } = await certifyApiServer(paths, ca, [address, ...names]);
      await retry(0.05, () => isServed(cert, ca));
    },
    startKubelet: (spec: NodeSpec) => nodes.startKubelet(spec),
    stopKubelet: (name: string) => nodes.stopKubelet(name),
    stopContainers: (name: string) => nodes.stopContainers(name),
  };
}

async function isServed(cert: string, ca: KeyPair) {
  const socket = connect({ host: apiServerIp, port: 443, ca: ca.cert });
  await once(socket, 'secureConnect');
  const { fingerprint } = socket.getPeerCertificate();
  socket.destroy();
  return fingerprint === new X509Certificate(cert).fingerprint;
}
