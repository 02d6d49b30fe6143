import { renameSync, writeFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { lookUpSite } from '../cluster/dns.ts';
import { ip, podBridge } from '../cluster/host.ts';
import type { Cable } from '../cluster/network-namespace.ts';
import { labPaths, type LabSettings } from '../layout.ts';
import type { FittingSettings } from './options.ts';

/** A bridge with a /16. The lab's own namespace is the router of both. */
export interface Segment {
  bridge: string;
  prefix: string;
  gateway: string;
}

export const openSegment: Segment = { bridge: 'open', prefix: '172.20', gateway: '172.20.0.1' };
export const hiddenSegment: Segment = { bridge: 'hidden', prefix: '172.21', gateway: '172.21.0.1' };

/** The addresses and names that sites and added clusters share. */
export class Network {
  private readonly names = new Map<string, string>();
  private blocksSoFar = 0;
  private cablesSoFar = 0;

  constructor(private readonly settings: LabSettings) {
    writeFileSync('/proc/sys/net/ipv4/ip_forward', '1');
    ip(
      ...[openSegment, hiddenSegment].flatMap(({ bridge, gateway }, index) => [
        `link add ${bridge} address 02:00:00:00:01:0${index} type bridge`,
        `address add ${gateway}/16 dev ${bridge}`,
        `link set ${bridge} up`,
      ]),
      // A new connection has no source yet when its route is looked up, and a reply has. So the
      // hidden segment can call out, and nothing can call in.
      ...['from 0.0.0.0/32', `iif ${openSegment.bridge}`, `iif ${podBridge}`].map(
        (origin) => `rule add ${origin} to ${hiddenSegment.prefix}.0.0/16 unreachable`,
      ),
    );
  }

  /** Gives `name` 256 addresses: machines from .11, and load balancers from .100. */
  allot(name: string, segment: Segment): { prefix: string; settings: FittingSettings } {
    const domain = `${name}.test`;
    if (!/^[a-z][a-z0-9-]*$/.test(name)) throw new Error(`${name} is not a name for a site or a cluster`);
    if (name === 'lab' || this.names.has(domain)) throw new Error(`the name ${name} is taken`);
    const prefix = `${segment.prefix}.${++this.blocksSoFar}`;
    const ingressIp = `${prefix}.101`;
    this.name(domain, ingressIp);
    const chartsDir = labPaths(this.settings.folder).charts;
    return { prefix, settings: { addressPool: `${prefix}.100-${prefix}.199`, ingressIp, domain, chartsDir } };
  }

  cable({ bridge }: Segment, address: string): Cable {
    return { link: `cable${++this.cablesSoFar}`, bridge, address };
  }

  name(name: string, address: string) {
    const { namesFile } = this.settings;
    writeFileSync(`${namesFile}.new`, JSON.stringify([...this.names.set(name, address)]));
    renameSync(`${namesFile}.new`, namesFile);
  }

  resolve(host: string): string | undefined {
    return isIP(host) ? host : lookUpSite(host, this.settings.namesFile);
  }
}
