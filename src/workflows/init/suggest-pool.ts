import ipaddr from 'ipaddr.js';
import { kinds } from '../../kube/kinds.ts';
import type { Kube } from '../../kube/kube.ts';
import type { LiveObject } from '../../kube/objects.ts';
import { AddressPool } from '../../model/addresses.ts';
import { findAnswering } from '../doctor/answering.ts';
import { addressOfNode, type Survey } from '../doctor/survey.ts';

const size = 10;
/** DHCP servers tend to hand out the lower addresses, and routers to sit at the very ends. */
const starts = [240, 230, 220, 210, 200];

/** The pools of a MetalLB that is already there. */
export async function existingPools(kube: Kube): Promise<string[]> {
  const pools = await kube.list<LiveObject<{ addresses: string[] }>>(kinds.IPAddressPool);
  return pools.flatMap(({ spec }) => spec.addresses).filter((range) => !range.includes(':'));
}

/** Ten addresses in the first node's /24 at which nothing is known to be. */
export async function suggestPool(
  kube: Kube,
  survey: Survey,
  patienceMs: number,
): Promise<string | undefined> {
  const [node] = survey.nodes.flatMap((each) => addressOfNode(each) ?? []);
  // Around a public address are other people's machines.
  if (!node || ipaddr.parse(node).range() === 'unicast') return undefined;
  const network = node.replace(/\d+$/, '');
  const ranges = starts.map((start) => `${network}${start}-${network}${start + size - 1}`);
  const answering = await findAnswering(
    kube,
    survey.nodes,
    new AddressPool(ranges).first(Infinity),
    patienceMs,
  );
  const taken = [...survey.nodeAddresses.keys(), ...survey.serviceAddresses.keys(), ...(answering ?? [])];
  return ranges.find((range) => !taken.some((address) => new AddressPool([range]).has(address)));
}
