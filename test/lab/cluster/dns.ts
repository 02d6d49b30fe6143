import { createSocket } from 'node:dgram';
import { existsSync, readFileSync } from 'node:fs';
import { dnsIp, domain, ingressIp } from '../layout.ts';
import { named } from '../kube/kinds.ts';

const headerLength = 12;
const typeA = 1;

/** Answers for Services, for sites, for every name under the lab's domain, and for nip.io names. */
export function serveDns(namesFile: string, services: () => any[]) {
  const socket = createSocket('udp4', (query, { port, address }) => {
    const labels: string[] = [];
    let end = headerLength;
    for (; query[end]; end += query[end]! + 1)
      labels.push(query.toString('ascii', end + 1, end + 1 + query[end]!));
    if (query.length < end + 5) return;
    const host = labels.join('.').toLowerCase();
    const found = lookUp(host, services()) ?? lookUpSite(host, namesFile);
    const isAnswered = found && query.readUInt16BE(end + 1) === typeA;
    const header = [query[0]!, query[1]!, 0x85, found ? 0x80 : 0x83, 0, 1, 0, isAnswered ? 1 : 0, 0, 0, 0, 0];
    // The question's name, type A, class IN, five seconds to live, four bytes of address.
    const record = isAnswered
      ? [0xc0, 12, 0, 1, 0, 1, 0, 0, 0, 5, 0, 4, ...found.split('.').map(Number)]
      : [];
    socket.send(Buffer.from([...header, ...query.subarray(headerLength, end + 5), ...record]), port, address);
  });
  socket.bind(53, dnsIp);
}

function lookUp(host: string, services: any[]): string | undefined {
  if (`.${host}`.endsWith(`.${domain}`)) return ingressIp;
  const embedded = /(\d+[.-]\d+[.-]\d+[.-]\d+)\.nip\.io$/.exec(host);
  if (embedded) return embedded[1]!.replaceAll('-', '.');
  const [, name, namespace] = /^([^.]+)\.([^.]+)\.svc\.cluster\.local$/.exec(host) ?? [];
  return clusterIp(named(services, name!, namespace));
}

/** A name answers for those under it too, unless they have an address of their own. */
export function lookUpSite(host: string, namesFile: string): string | undefined {
  if (!existsSync(namesFile)) return undefined;
  const names = new Map<string, string>(JSON.parse(readFileSync(namesFile, 'utf8')));
  return host
    .split('.')
    .map((_, index, labels) => names.get(labels.slice(index).join('.')))
    .find(Boolean);
}

export function clusterIp(service: any): string | undefined {
  const address = service?.spec.clusterIP;
  return address === 'None' ? undefined : address;
}
