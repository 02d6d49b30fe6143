import { connect, createServer, type Server } from 'node:net';

interface Backend {
  host: string;
  port: number;
  localAddress?: string;
}

const socketOptions = { allowHalfOpen: true, noDelay: true };

/** What kube-proxy does: a port of a Service leads to a ready pod, and refuses while there is none. */
export class Forwarders {
  private backends = new Map<string, Backend[]>();
  private readonly servers = new Map<string, Server>();

  constructor(private readonly log: (line: string) => void) {}

  update(services: any[], slices: any[], addressOf: (service: any) => string | undefined) {
    this.backends = new Map(services.flatMap((service) => routes(service, addressOf(service), slices)));
    for (const [address, server] of this.servers) {
      if (this.backends.has(address)) continue;
      server.close();
      this.servers.delete(address);
    }
    for (const address of this.backends.keys()) {
      if (!this.servers.has(address)) this.servers.set(address, this.listen(address));
    }
  }

  private listen(address: string): Server {
    const [host, port] = address.split(':');
    const server = relay(() => {
      const backends = this.backends.get(address)!;
      return backends[Math.floor(Math.random() * backends.length)]!;
    });
    return server.on('error', (error) => this.log(error.message)).listen(Number(port), host);
  }
}

/** A server that joins each client to the backend that `choose` gives. */
export function relay(choose: () => Backend): Server {
  return createServer(socketOptions, (client) => {
    const pod = connect({ ...socketOptions, ...choose() });
    // A pod that has just gone answers nothing, and the client, which we accepted, cannot notice that.
    pod.setTimeout(2_000, () => pod.connecting && pod.destroy(new Error('the pod does not answer')));
    client.on('error', () => pod.destroy()).pipe(pod);
    pod.on('error', () => client.destroy()).pipe(client);
  });
}

function routes(service: any, address: string | undefined, slices: any[]): [string, Backend[]][] {
  if (!address) return [];
  const own = slices.filter(
    ({ metadata }) =>
      metadata.namespace === service.metadata.namespace &&
      metadata.labels?.['kubernetes.io/service-name'] === service.metadata.name,
  );
  return (service.spec.ports ?? []).flatMap(({ name = '', port, protocol }) => {
    const backends = protocol === 'TCP' ? own.flatMap((slice) => readyBackends(slice, name)) : [];
    return backends.length > 0 ? [[`${address}:${port}`, backends]] : [];
  });
}

function readyBackends(slice: any, portName: string): Backend[] {
  const port = slice.ports?.find(({ name }) => name === portName)?.port;
  return (slice.endpoints ?? [])
    .filter(({ conditions }) => port && conditions?.ready !== false)
    .map(({ addresses }) => ({ host: addresses[0], port }));
}
