import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { connect } from 'node:net';
import type { Launch } from './image.ts';

// A whole cluster shares a few processors here, so a slow answer does not mean a sick program.
const shortestTimeoutSeconds = 10;

export async function probeNetwork({ worker, container }: Launch, probe: any) {
  const { port: wanted, path, scheme, httpHeaders = [] } = probe.httpGet ?? probe.tcpSocket ?? probe.grpc;
  const port = container.ports?.find(({ name }) => name === wanted)?.containerPort ?? wanted;
  if (typeof port !== 'number') throw new Error(`port "${wanted}" not found`);
  const signal = AbortSignal.timeout(Math.max(probe.timeoutSeconds, shortestTimeoutSeconds) * 1000);
  const target = { host: worker.network!.ip, port, signal };
  if (!probe.httpGet) {
    const socket = connect(target);
    await once(socket, 'connect');
    socket.destroy();
    return;
  }
  const headers = Object.fromEntries(httpHeaders.map(({ name, value }) => [name, value]));
  const options = { ...target, path, headers, agent: false, rejectUnauthorized: false };
  const request = (scheme === 'HTTPS' ? https : http).get(options).on('error', () => {});
  const [response] = await once(request, 'response');
  response.resume();
  if (response.statusCode >= 400)
    throw new Error(`HTTP probe failed with statuscode: ${response.statusCode}`);
}
