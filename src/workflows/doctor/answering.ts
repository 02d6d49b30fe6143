import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { AddressPool } from '../../model/addresses.ts';
import type { Settings } from '../../model/settings.ts';
import type { Dial } from '../../ssh/dial.ts';
import { notChecked, ok, problem, some, warning, type Verdict } from './finding.ts';
import { addressOfNode, type Survey } from './survey.ts';

/** The way to the cluster's network, which may lead through a bastion. */
export interface Dialer {
  signal: AbortSignal;
  dial: Dial;
}

const ports = [22, 80, 443];
const kubeletPort = 10250;
const mostAddresses = 128;
/** If this many answer without a gap, it is a firewall or proxy that does. */
const implausible = 8;

/** `isReturning`: pcloud has used this pool before, so what answers may be its own. */
export async function checkAnswering(
  dialer: Dialer,
  settings: Settings,
  survey: Pick<Survey, 'nodes' | 'services' | 'nodeAddresses'>,
  { isReturning, patienceMs }: { isReturning: boolean; patienceMs: number },
): Promise<Verdict[]> {
  const pool = new AddressPool(settings.addressPool);
  const pinned = [settings.softServeIp, settings.ingressIp].filter((address) => pool.has(address));
  const known = new Set([
    ...survey.nodeAddresses.keys(),
    ...survey.services.flatMap(({ status }) => status?.loadBalancer?.ingress?.map(({ ip }) => ip) ?? []),
    ...(isReturning ? pinned : []),
  ]);
  const first = pool.first(mostAddresses + 1);
  const asked = [...new Set([...pinned, ...first.slice(0, mostAddresses)])].filter(
    (each) => !known.has(each),
  );
  const answering = await findAnswering(dialer, survey.nodes, asked, patienceMs);
  const byHand = 'Make sure yourself that no device has an address of the pool.';
  if (!answering) return [notChecked("this machine gets no answer from the nodes' own addresses", byHand)];
  if (answering.length >= implausible && answering.length === asked.length)
    return [notChecked('a firewall or proxy on the way answers for every address', byHand)];
  const rest =
    first.length > mostAddresses ? [notChecked(`addresses after the first ${mostAddresses}`, byHand)] : [];
  if (answering.length === 0)
    return [ok(`no device answers at ${asked.length} unused addresses of the pool`), ...rest];
  return [
    (isReturning ? warning : problem)(
      `a device already answers at ${some(answering)}, in the address pool`,
      "Choose a pool without such addresses, outside the range of the network's DHCP server.",
    ),
    ...rest,
  ];
}

/** Undefined if no node answers either, since silence then proves nothing. */
export async function findAnswering(
  dialer: Dialer,
  nodes: Survey['nodes'],
  addresses: string[],
  patienceMs: number,
): Promise<string[] | undefined> {
  const done = new AbortController();
  const signal = AbortSignal.any([dialer.signal, done.signal]);
  const answered = new Set<string>();
  const knock = async (address: string, port: number): Promise<void> => {
    const isThere = await dialer.dial(address, port, signal).then(
      (stream) => Boolean(stream.on('error', () => {}).destroy()),
      // It takes a machine to refuse a connection.
      ({ code }: NodeJS.ErrnoException) => code === 'ECONNREFUSED',
    );
    if (isThere) answered.add(address);
  };
  const witnesses = nodes.flatMap((node) => addressOfNode(node) ?? []).slice(0, 3);
  const knocks = [
    ...addresses.flatMap((address) => ports.map((port) => knock(address, port))),
    // Last, so that a node's answer shows that the others had their time too.
    ...witnesses.map((address) => knock(address, kubeletPort)),
  ];
  // A busy process meets its timer before the answers that have already arrived.
  const patience = sleep(patienceMs, undefined, { signal }).then(() => nextTurn());
  await Promise.race([Promise.all(knocks), patience]).finally(() => done.abort());
  dialer.signal.throwIfAborted();
  if (!witnesses.some((address) => answered.has(address))) return undefined;
  return addresses.filter((address) => answered.has(address));
}
