import { randomUUID } from 'node:crypto';
import { isKind, kinds } from '../kube/kinds.ts';
import type { Kube } from '../kube/kube.ts';
import type { ObjectRef } from '../model/objects.ts';
import type { FluxObject } from './objects.ts';

const REQUESTED_AT = 'reconcile.fluxcd.io/requestedAt';
const RESET_AT = 'reconcile.fluxcd.io/resetAt';
const FORCE_AT = 'reconcile.fluxcd.io/forceAt';

/**
 * Asks Flux to look now. The token is echoed in `status.lastHandledReconcileAt` once it has.
 * With `force`, a HelmRelease is upgraded although nothing in it has changed.
 */
export async function requestReconcile(kube: Kube, ref: ObjectRef, { force = false } = {}): Promise<string> {
  const token = `${new Date().toISOString()} ${randomUUID().slice(0, 8)}`;
  // A HelmRelease that has used up its retries tries again only after a reset.
  const reset = isKind(ref, kinds.HelmRelease) && { [RESET_AT]: token, ...(force && { [FORCE_AT]: token }) };
  await kube.patch(ref, { metadata: { annotations: { [REQUESTED_AT]: token, ...reset } } });
  return token;
}

export function hasPendingRequest({ metadata, status }: FluxObject): boolean {
  const token = metadata.annotations?.[REQUESTED_AT];
  return token !== undefined && token !== status?.lastHandledReconcileAt;
}
