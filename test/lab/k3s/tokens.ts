import { createHash } from 'node:crypto';
import type { K3sCluster } from './cluster.ts';
import { Fatal } from './config.ts';
import type { Run } from './run.ts';

export const sha256 = (text: string) => createHash('sha256').update(text).digest('hex');

/** A token is a password, or `K10<hash of the CA>::<user>:<password>`. */
export function parseToken(token: string): { caHash?: string; user?: string; password: string } {
  if (!token.startsWith('K10')) return { password: token };
  const [, caHash, user, password] = /^K10([0-9a-f]{64})?::([^:]*):(.+)$/s.exec(token) ?? [];
  if (!password) throw new Fatal('invalid token format');
  return { caHash, user, password };
}

export function fullToken({ caCert }: K3sCluster, user: string, password: string): string {
  return `K10${sha256(caCert)}::${user}:${password}\n`;
}

/** The cluster whose server answers at the run's `server` URL. */
export function clusterAt({ host, config }: Run): K3sCluster {
  const text = config.get('server')!;
  if (!URL.canParse(text) || !text.startsWith('https://'))
    throw new Fatal(`only https:// URLs are supported, invalid scheme: ${text}`);
  const { hostname, port } = new URL(text);
  const { network, k3sClusters } = host.world;
  const failure = `failed to get CA certs: Get "${text}/cacerts"`;
  const address = network.resolve(hostname);
  if (!address) throw new Fatal(`${failure}: dial tcp: lookup ${hostname}: no such host`);
  const cluster = [...k3sClusters.values()].find(
    (it) => it.isServedBy(address) && it.segment === host.segment,
  );
  if (!cluster || port !== '6443')
    throw new Fatal(`${failure}: dial tcp ${address}:${port || 443}: connect: connection refused`);
  if (!cluster.names.has(hostname))
    throw new Fatal(`CA cert validation failed: x509: certificate is not valid for ${hostname}`);
  return cluster;
}

/** A server may show only the server's password, and an agent either. */
export function authenticate(cluster: K3sCluster, token: string, role: 'server' | 'agent') {
  const { caHash, user, password } = parseToken(token);
  if (caHash && caHash !== sha256(cluster.caCert)) {
    throw new Fatal(
      `token CA hash does not match the Cluster CA certificate hash: ${caHash} != ${sha256(cluster.caCert)}`,
    );
  }
  const isServer = role === 'server' || user === 'server';
  if (password !== (isServer ? cluster.password : (cluster.agentPassword ?? cluster.password)))
    throw new Fatal('not authorized');
}
