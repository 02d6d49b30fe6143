import { chmodSync } from 'node:fs';
import { stringify } from 'yaml';
import { kubeconfigFor } from '../cluster/credentials.ts';
import { apiPort, kubeletPort } from '../layout.ts';
import { checkNodePassword, nodeSpecOf, startNode } from './agent.ts';
import { etcdFolder, type K3sCluster } from './cluster.ts';
import { configFolder, dataFolder, Fatal } from './config.ts';
import { openDatastore } from './datastore.ts';
import { dropClientsWithoutQuorum, listenOnHost } from './listener.ts';
import { etcdAnnotation } from './node-controller.ts';
import { deployPackaged } from './packaged.ts';
import type { Run } from './run.ts';
import { fullToken, parseToken } from './tokens.ts';

export async function runServer(run: Run) {
  const { host, config, nodeName } = run;
  const spec = nodeSpecOf(run);
  const agentToken = await run.token('agent-token');
  const cluster = await openDatastore(run);
  cluster.agentPassword = agentToken && parseToken(agentToken).password;
  cluster.servers.add(run);
  const leave = () => {
    cluster.servers.delete(run);
    dropClientsWithoutQuorum();
  };
  if (run.signal.aborted) return leave();
  run.signal.addEventListener('abort', leave);
  writeCredentials(run, cluster);

  const known = cluster.names.size;
  for (const name of [host.address, nodeName, ...config.list('tls-san')]) cluster.names.add(name);
  if (cluster.names.size > known) await cluster.certify();
  await listenOnHost(run, cluster, [apiPort, kubeletPort]);
  await run.persist('Waiting for etcd', () => {
    if (!cluster.hasQuorum) throw new Fatal('context deadline exceeded');
  });
  await Promise.all([deployPackaged(run, cluster), checkNodePassword(run, cluster)]);

  const member = host.disk.read(`${etcdFolder}/name`);
  await startNode(run, cluster, spec, {
    labels: {
      'node-role.kubernetes.io/control-plane': 'true',
      ...(member && { 'node-role.kubernetes.io/etcd': 'true' }),
    },
    annotations: member
      ? { [etcdAnnotation('node-name')]: member, [etcdAnnotation('node-address')]: host.address }
      : {},
  });
}

function writeCredentials({ host: { disk }, config }: Run, cluster: K3sCluster) {
  const server = `${dataFolder}/server`;
  disk.write(`${server}/tls/server-ca.crt`, cluster.caCert);
  disk.write(`${server}/token`, fullToken(cluster, 'server', cluster.password), 0o600);
  // Relative, where k3s's are absolute, so that they can be followed from outside the host.
  for (const name of ['node-token', 'agent-token']) disk.link(`${server}/${name}`, 'token');
  if (cluster.agentPassword) {
    disk.remove(`${server}/agent-token`);
    disk.write(`${server}/agent-token`, fullToken(cluster, 'node', cluster.agentPassword), 0o600);
  }
  if (config.get('secrets-encryption') === 'true')
    disk.write(`${server}/cred/encryption-config.json`, '{}', 0o600);
  const kubeconfig = `${configFolder}/k3s.yaml`;
  disk.write(
    kubeconfig,
    stringify(kubeconfigFor('default', `https://127.0.0.1:${apiPort}`, cluster.guest.credentials)),
  );
  chmodSync(disk.at(kubeconfig), config.get('write-kubeconfig-mode') ?? '600');
}
