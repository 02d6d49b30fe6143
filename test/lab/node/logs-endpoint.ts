import type { ServerResponse } from 'node:http';
import { createServer } from 'node:https';
import type { KeyPair } from '../cluster/certificates.ts';
import type { ContainerLog, LogLine } from './container-log.ts';
import type { PodWorker } from './pod.ts';

/** The part of the kubelet's API behind `kubectl logs`. */
export function serveLogs(tls: KeyPair, workers: Map<string, PodWorker>) {
  return createServer(tls, (request, response) => {
    const { pathname, searchParams: query } = new URL(request.url!, 'https://kubelet');
    const [, endpoint, namespace, pod, name] = pathname.split('/');
    if (endpoint !== 'containerLogs') return response.writeHead(404).end("the lab's nodes serve only logs");
    const container = [...workers.values()]
      .filter(({ pod: { metadata } }) => metadata.name === pod && metadata.namespace === namespace)
      .flatMap((worker) => [...worker.initContainers, ...worker.containers])
      .find(({ spec }) => spec.name === name);
    if (!container) return response.writeHead(404).end(`pod "${pod}" does not exist`);

    const { state, lastState } = container.status;
    const subject = `container "${name}" in pod "${pod}"`;
    const wantsPrevious = query.get('previous') === 'true';
    if (wantsPrevious && !lastState.terminated) {
      return response.writeHead(400).end(`previous terminated ${subject} not found`);
    }
    const log = container.logs.at(wantsPrevious && !state.waiting ? -2 : -1);
    if (log) return send(log, query, response);
    const { reason } = state.waiting;
    const why = {
      ErrImagePull: "image can't be pulled",
      ImagePullBackOff: 'trying and failing to pull image',
    };
    response.writeHead(400).end(`${subject} is waiting to start: ${why[reason] ?? reason}`);
  });
}

function send(log: ContainerLog, query: URLSearchParams, response: ServerResponse) {
  const since = query.has('sinceSeconds')
    ? new Date(Date.now() - Number(query.get('sinceSeconds')) * 1000)
    : new Date(query.get('sinceTime') ?? 0);
  let bytesLeft = Number(query.get('limitBytes') ?? Infinity);

  function write({ time, text }: LogLine) {
    if (time < since || response.writableEnded) return;
    const prefix = query.get('timestamps') === 'true' ? `${time.toISOString()} ` : '';
    const bytes = Buffer.from(`${prefix}${text}\n`).subarray(0, bytesLeft);
    response.write(bytes);
    if ((bytesLeft -= bytes.length) === 0) response.end();
  }

  response.writeHead(200, { 'content-type': 'text/plain' }).flushHeaders();
  log.lines.slice(Math.max(0, log.lines.length - Number(query.get('tailLines') ?? Infinity))).forEach(write);
  if (query.get('follow') !== 'true' || log.hasEnded) return response.end();
  log.on('line', write).once('end', () => response.end());
  response.on('close', () => log.off('line', write));
}
