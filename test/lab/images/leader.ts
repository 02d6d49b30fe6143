import { aborted } from '../kube/waiting.ts';
import type { Launch } from './image.ts';

const queues = new Map<string, Promise<unknown>>();

/** Of the replicas that ask for a role, one at a time does the work; the next takes over when it stops. */
export async function asLeader({ signal }: Launch, role: string, work: () => Promise<unknown>) {
  const turn = Promise.allSettled([queues.get(role)]).then(() => (signal.aborted ? undefined : work()));
  queues.set(role, turn);
  await Promise.race([turn, aborted(signal)]);
}
