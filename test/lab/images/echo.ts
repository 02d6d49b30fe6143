import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { aborted } from '../kube/waiting.ts';
import type { Launch } from './image.ts';

/** Any image without a program of its own: a task completes, and a server tells what it was given. */
export async function echo(launch: Launch) {
  const { worker, container, env, command, args, log } = launch;
  log(`started ${container.image}`);
  if (launch.isTask) return;
  const { name: pod, namespace } = worker.pod.metadata;
  const identity = { pod, namespace, container: container.name, image: container.image, env, command, args };
  const ports = (container.ports ?? []).filter(({ protocol }) => protocol === 'TCP');
  const servers = [...new Set<number>(ports.map(({ containerPort }) => containerPort))].map((port) => {
    const server = createServer(({ method, url, headers }, response) => {
      log(`${method} ${url}`);
      response.setHeader('content-type', 'application/json');
      const answer = providerAnswers(launch)[url!] ?? { ...identity, request: { method, url, headers } };
      response.end(`${JSON.stringify(answer)}\n`);
    });
    return serve(launch, server, port);
  });
  await Promise.all([...servers, aborted(launch.signal)]);
}

/** Pocket ID's two OIDC documents, cut down to what a client needs to find its keys. */
function providerAnswers({ container, env }: Launch): Record<string, object> {
  if (!container.image.includes('pocket-id')) return {};
  return {
    '/.well-known/openid-configuration': {
      issuer: env.APP_URL,
      jwks_uri: `${env.APP_URL}/.well-known/jwks.json`,
    },
    '/.well-known/jwks.json': { keys: [{ kty: 'RSA', kid: 'lab' }] },
  };
}

/** Listens on the pod's address until the container stops. */
export async function serve({ worker, signal }: Launch, server: Server, port: number) {
  await once(server.listen(port, worker.network!.ip), 'listening');
  await aborted(signal);
  server.close().closeAllConnections();
}
