import { kinds } from '../kube/kinds.ts';
import type { ObjectName, ObjectRef } from '../model/objects.ts';
import { eventsOf, waitingWithEvents } from './events.ts';
import { ABSENT, addressOf, type Service } from './judge-object.ts';
import { judgeMember } from './judge-unit.ts';
import type { Observer } from './observer.ts';
import type { Reader } from './reader.ts';
import { ready, type Verdict, waiting, worst } from './verdict.ts';
import { type WaitOptions, waitUntilReady } from './wait.ts';

/** An object that is missing, or whose kind is, is waited for. */
export function awaitReady(observer: Observer, refs: ObjectRef[], options: WaitOptions): Promise<void> {
  const judge = async (reader: Reader): Promise<Verdict> =>
    worst(await Promise.all(refs.map((ref) => judgeMember(ref, reader))));
  return waitUntilReady(observer, judge, options);
}

/** The IP address that the load balancer gives the Service. */
export async function awaitServiceAddress(
  observer: Observer,
  name: ObjectName,
  options: WaitOptions,
): Promise<string> {
  const ref = { ...name, ...kinds.Service };
  let address: string | undefined;
  const judge = async (reader: Reader): Promise<Verdict> => {
    const service = await reader.get<Service>(ref);
    if (!service) return waiting(ref, ABSENT);
    address = addressOf(service);
    return address
      ? ready
      : waitingWithEvents(service, 'it has no IP address', await eventsOf(reader, service));
  };
  await waitUntilReady(observer, judge, options);
  return address!;
}
