import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Duplex } from 'node:stream';

export interface ApiTunnel {
  proxyUrl: string;
  close(): void;
}

/**
 * An HTTP proxy on loopback, which Helm can use as well as we can. Whatever is asked for, it leads only to the
 * API server, and its password keeps out the other users of this machine. TLS runs from end to end.
 */
export async function openApiTunnel(dialApi: () => Promise<Duplex>): Promise<ApiTunnel> {
  const login = `pcloud:${randomUUID()}`;
  const authorization = `Basic ${Buffer.from(login).toString('base64')}`;
  const clients = new Set<Duplex>();
  const proxy = createServer((_request, response) => response.writeHead(405).end());
  proxy.on('connect', ({ headers }, client: Duplex) => {
    clients.add(client);
    client.on('error', () => {}).once('close', () => clients.delete(client));
    if (headers['proxy-authorization'] !== authorization) client.end('HTTP/1.1 407 Wrong password\r\n\r\n');
    else
      dialApi().then(
        (server) => join(client, server),
        () => client.end('HTTP/1.1 502 No server answers\r\n\r\n'),
      );
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  return {
    proxyUrl: `http://${login}@127.0.0.1:${(proxy.address() as AddressInfo).port}`,
    close() {
      proxy.close();
      for (const client of clients) client.destroy();
    },
  };
}

function join(client: Duplex, server: Duplex): void {
  server.on('error', () => {}).once('close', () => client.destroy());
  if (client.destroyed) return void server.destroy();
  client.once('close', () => server.destroy());
  client.write('HTTP/1.1 200 OK\r\n\r\n');
  client.pipe(server).pipe(client);
}
