import ipaddr from 'ipaddr.js';

const toNumber = (address: ipaddr.IPv4) => Buffer.from(address.octets).readUInt32BE();

/** The first and last address of each of a pool's ranges, as numbers. IPv4 only. */
export function rangesOf(pool: any): [number, number][] {
  return pool.spec.addresses.map((text: string) => {
    const ends = ipaddr.IPv4.isValidCIDR(text)
      ? [ipaddr.IPv4.networkAddressFromCIDR(text), ipaddr.IPv4.broadcastAddressFromCIDR(text)]
      : text
          .split('-')
          .flatMap((end) => (ipaddr.IPv4.isValid(end.trim()) ? ipaddr.IPv4.parse(end.trim()) : []));
    const [first, last] = ends.map(toNumber);
    if (ends.length === 2 && first! <= last!) return [first, last];
    throw new Error(
      `parsing address pool ${pool.metadata.name}: invalid CIDR "${text}" in pool "${pool.metadata.name}"`,
    );
  });
}

export function holds(pool: any, address: string): boolean {
  if (!ipaddr.IPv4.isValid(address)) return false;
  const number = toNumber(ipaddr.IPv4.parse(address));
  return rangesOf(pool).some(([first, last]) => first <= number && number <= last);
}

export function firstFree(pool: any, taken: Set<string>): string | undefined {
  for (const [first, last] of rangesOf(pool)) {
    for (let number = first; number <= last; number++) {
      const address = ipaddr.IPv4.parse(String(number)).toString();
      if (!taken.has(address) && !(pool.spec.avoidBuggyIPs && /\.(0|255)$/.test(address))) return address;
    }
  }
}

export function checkNoOverlap(pool: any, others: any[]) {
  const defined = others.flatMap(rangesOf);
  rangesOf(pool).forEach(([first, last], index) => {
    if (defined.some(([start, end]) => first <= end && start <= last)) {
      const range = pool.spec.addresses[index];
      throw new Error(`CIDR "${range}" in pool "${pool.metadata.name}" overlaps with already defined CIDR`);
    }
    defined.push([first, last]);
  });
}

export function loadBalancerIp(service: any): string | undefined {
  return service.status?.loadBalancer?.ingress?.[0]?.ip;
}
