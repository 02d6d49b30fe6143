import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode, messageOf, PcloudError } from '../model/errors.ts';
import type { Manifest } from '../model/objects.ts';
import { kinds } from './kinds.ts';
import type { Kube } from './kube.ts';
import { isProcessGone, processSpace } from './local-process.ts';
import { type LiveObject, refOf } from './objects.ts';
import { watchUntil } from './watch.ts';

export interface LeaseRequest {
  name: string;
  namespace: string;
  /** Shown to anyone else who wants the lease. */
  holder: string;
}

export interface HeldLease {
  /** Works after an abort too, and never throws: a lease that is left behind expires. */
  release(): Promise<void>;
  lost: AbortSignal;
}

type Lease = LiveObject<{ holderIdentity?: string; leaseDurationSeconds?: number; acquireTime?: string }>;

const DURATION_SECONDS = 15;
const RENEW_MS = 1_000;
const RELEASE_MS = 3_000;
const CLAIM = 'pcloud/claim';
const PROCESS_SPACE = 'pcloud/process-space';
const PID = 'pcloud/pid';

export async function holdLease(kube: Kube, request: LeaseRequest): Promise<HeldLease> {
  const lease = await acquire(kube, request);
  const released = new AbortController();
  const lost = new AbortController();
  // Renewal outlasts an abort, since the holder is still at work while it winds down.
  const renewing = keepRenewed(kube.withSignal(released.signal), lease).catch((error: unknown) => {
    if (released.signal.aborted) return;
    const cause = `lost the lock ${request.namespace}/${request.name}: ${messageOf(error)}`;
    lost.abort(new PcloudError('lost-race', cause, 'Run the same command again.'));
  });
  return {
    lost: lost.signal,
    async release() {
      released.abort();
      await renewing;
      await kube
        .withSignal(AbortSignal.timeout(RELEASE_MS))
        .delete(refOf(lease), { uid: lease.metadata.uid })
        .catch(() => {});
    },
  };
}

// A takeover deletes the old Lease and creates a new one, so a UID stands for one holder's tenure.
async function acquire(kube: Kube, { name, namespace, holder }: LeaseRequest): Promise<Lease> {
  const annotations = { [CLAIM]: randomUUID(), [PROCESS_SPACE]: processSpace(), [PID]: `${process.pid}` };
  const manifest: Manifest = {
    ...kinds.Lease,
    metadata: { name, namespace, annotations },
    spec: { holderIdentity: holder, leaseDurationSeconds: DURATION_SECONDS, acquireTime: microTime() },
  };
  for (;;) {
    try {
      const held = await kube.get<Lease>(refOf(manifest));
      if (!held) return await kube.create<Lease>(manifest);
      // Our own create landed, but its answer was lost.
      if (held.metadata.annotations?.[CLAIM] === annotations[CLAIM]) return held;
      await refuseIfAlive(kube, held);
      await kube.delete(refOf(held), {
        uid: held.metadata.uid,
        resourceVersion: held.metadata.resourceVersion,
      });
    } catch (error) {
      if (!hasCode(error, 'already-exists', 'lost-race')) throw error;
    }
  }
}

/** A holder is dead if we see no renewal for a whole duration on our own clock. Its timestamps play no part. */
async function refuseIfAlive(kube: Kube, { metadata, spec }: Lease): Promise<void> {
  const { [PROCESS_SPACE]: space, [PID]: pid } = metadata.annotations ?? {};
  if (space === processSpace() && isProcessGone(Number(pid))) return;
  const changed = await watchUntil<Lease>(
    kube,
    kinds.Lease,
    { namespace: metadata.namespace, fieldSelector: `metadata.name=${metadata.name}` },
    ([lease]) => lease?.metadata.resourceVersion !== metadata.resourceVersion,
    (spec.leaseDurationSeconds ?? DURATION_SECONDS) * 1000,
  );
  const live = changed?.[0]?.spec;
  if (!live) return;
  throw new PcloudError(
    'refused',
    `${live.holderIdentity} holds the lock ${metadata.namespace}/${metadata.name} on this cluster`,
    'Wait for that command to finish, or stop it, then run this one again.',
  );
}

async function keepRenewed(kube: Kube, lease: Lease): Promise<never> {
  for (;;) {
    await sleep(RENEW_MS, undefined, { signal: kube.signal, ref: false });
    try {
      await kube.patch(refOf(lease), {
        metadata: { uid: lease.metadata.uid },
        spec: { renewTime: microTime() },
      });
    } catch (error) {
      throw hasCode(error, 'unreachable', 'forbidden') ? error : new Error('someone else took it over');
    }
  }
}

function microTime(): string {
  return new Date().toISOString().replace('Z', '000Z');
}
