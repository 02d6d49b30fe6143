import { request } from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import { checkServerIdentity, type TLSSocket } from 'node:tls';
import { kinds } from '../kube/kinds.ts';
import type { LiveObject } from '../kube/objects.ts';
import type { ObjectName } from '../model/objects.ts';
import type { Reader } from './reader.ts';

type Ingress = LiveObject<{ rules?: { host?: string }[]; tls?: object[] }>;

/** After this long, a 503 is more likely the app's own than the ingress's. */
const patienceMs = 5_000;
const answerMs = 1_000;
const retryMs = 25;

/**
 * The ingress learns of a ready pod a moment after the cluster does, and reports that in no object. So this asks
 * it, until it has each host of a release or unit. It never fails: this machine may have no route there.
 */
export async function awaitServed(
  reader: Reader,
  unit: ObjectName,
  { release, address }: { release: string; address: string },
  signal: AbortSignal,
): Promise<void> {
  const ingresses = (await reader.list<Ingress>(kinds.Ingress, unit.namespace)).filter(
    ({ metadata: { labels = {} }, spec }) =>
      spec.tls &&
      (labels['helm.toolkit.fluxcd.io/name'] === release ||
        labels['kustomize.toolkit.fluxcd.io/name'] === unit.name),
  );
  const hosts = ingresses.flatMap(({ spec }) => spec.rules?.flatMap(({ host }) => host ?? []) ?? []);
  const deadline = performance.now() + patienceMs;
  for (const host of new Set(hosts.filter((name) => !name.startsWith('*')))) {
    while (performance.now() < deadline && (await isBehind(address, host, signal))) await sleep(retryMs);
  }
  signal.throwIfAborted();
}

/** Whether the ingress answers without the host's certificate, or with no pod to pass the request to. */
function isBehind(address: string, host: string, signal: AbortSignal): Promise<boolean> {
  return new Promise((resolve) => {
    const options = {
      host: address,
      servername: host,
      method: 'HEAD',
      headers: { host },
      agent: false,
      // Nothing is sent but the host's name, and nothing of the answer is kept.
      rejectUnauthorized: false,
      signal: AbortSignal.any([signal, AbortSignal.timeout(answerMs)]),
    };
    request(options, ({ socket, statusCode = 0 }) => {
      const isOtherCertificate =
        checkServerIdentity(host, (socket as TLSSocket).getPeerCertificate()) !== undefined;
      resolve(isOtherCertificate || [502, 503].includes(statusCode));
      socket.destroy();
    })
      .on('error', () => resolve(false))
      .end();
  });
}
