import { kinds } from '../kube/kinds.ts';
import { refOf } from '../kube/objects.ts';
import type { KubeObject } from '../model/objects.ts';
import { ifAllowed, type Reader } from './reader.ts';
import { waiting, type Waiting, wordsOf } from './verdict.ts';

export interface KubeEvent extends KubeObject {
  involvedObject: { uid?: string };
  type?: 'Normal' | 'Warning';
  reason?: string;
  message?: string;
  lastTimestamp?: string | null;
  eventTime?: string | null;
}

/** Newest first. */
export async function eventsOf(reader: Reader, { metadata }: KubeObject): Promise<KubeEvent[]> {
  const events = (await ifAllowed(reader.list<KubeEvent>(kinds.Event, metadata.namespace))) ?? [];
  const time = (event: KubeEvent): string => event.lastTimestamp ?? event.eventTime ?? '';
  return events
    .filter(({ involvedObject }) => involvedObject.uid === metadata.uid)
    .sort((a, b) => time(b).localeCompare(time(a)));
}

/** Adds the newest warning, or else the newest event, to `reason`. */
export function waitingWithEvents(object: KubeObject, reason: string, events: KubeEvent[]): Waiting {
  const warning = events.find(({ type }) => type === 'Warning');
  const event = warning ?? events[0];
  return waiting(refOf(object), event ? `${reason} (${wordsOf(event)})` : reason, { specific: !!warning });
}
