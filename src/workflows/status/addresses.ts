import type { Reader } from '../../health/reader.ts';
import { kinds } from '../../kube/kinds.ts';
import type { LiveObject } from '../../kube/objects.ts';
import { holderOf } from './layout.ts';
import type { AddressStatus } from './report.ts';

type Service = LiveObject<
  { ports?: { port: number; protocol: string }[] },
  { loadBalancer?: { ingress?: { ip?: string }[] } }
>;

/** Those that Services hold, and those that environments were `granted` and do not use now. */
export async function heldAddresses(
  reader: Reader,
  environments: Set<string>,
  granted: AddressStatus[],
): Promise<AddressStatus[]> {
  const held: AddressStatus[] = [];
  for (const service of await reader.list<Service>(kinds.Service)) {
    const { metadata, spec, status } = service;
    for (const { ip: address } of status?.loadBalancer?.ingress ?? []) {
      if (!address) continue;
      held.push({
        address,
        ports: (spec.ports ?? []).map(({ port, protocol }) => `${port}/${protocol}`),
        ...(await holderOf(service, reader, environments)),
        service: `${metadata.namespace}/${metadata.name}`,
      });
    }
  }
  const idle = granted.filter(
    (grant) =>
      !held.some(
        ({ address, environment }) => address === grant.address && environment === grant.environment,
      ),
  );
  const padded = ({ address }: AddressStatus): string =>
    address.replace(/\d+/g, (part) => part.padStart(3, '0'));
  return [...held, ...idle].sort((a, b) => (padded(a) < padded(b) ? -1 : 1));
}
