import { spawn } from 'node:child_process';
import { on } from 'node:events';
import type { Server, Socket } from 'node:net';
import { relay } from '../cluster/forwarders.ts';
import { apiPort } from '../layout.ts';
import type { K3sCluster } from './cluster.ts';
import type { Run } from './run.ts';

// A socket stays in the network namespace where it was made, whichever process holds it.
const handOver = `for (const port of process.argv.slice(1)) {
  const server = require('net').createServer();
  server.listen(Number(port), '0.0.0.0', () => process.send(Number(port), server, () => server.close()));
}`;

const apiClients = new Map<Socket, K3sCluster>();

/** Leads these ports of the run's host to the cluster, for as long as the run lasts. */
export async function listenOnHost(run: Run, cluster: K3sCluster, ports: number[]) {
  const helper = spawn(
    'nsenter',
    [`--net=${run.host.namespace}`, process.execPath, '-e', handOver, ...ports.map(String)],
    {
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    },
  );
  let missing = ports.length;
  for await (const [port, server] of on(helper, 'message')) {
    forward(run, cluster, port, server);
    if (--missing === 0) break;
  }
}

/** Without a quorum, no server's API is of use. */
export function dropClientsWithoutQuorum() {
  for (const [client, { hasQuorum }] of apiClients) if (!hasQuorum) cut(client);
}

function forward(run: Run, cluster: K3sCluster, port: number, listener: Server) {
  const clients = new Set<Socket>();
  const server = relay(() => cluster.backend(port)).listen(listener);
  server.on('connection', (client) => {
    clients.add(client);
    if (port === apiPort) apiClients.set(client, cluster);
    client.on('close', () => {
      clients.delete(client);
      apiClients.delete(client);
    });
    dropClientsWithoutQuorum();
  });
  run.atEnd(() => {
    server.close();
    clients.forEach(cut);
  });
}

/** With an error, so that the relay ends its other half too. */
function cut(client: Socket) {
  client.destroy(new Error('k3s has stopped'));
}
