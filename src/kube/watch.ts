import { createInterface } from 'node:readline';
import { hasCode } from '../model/errors.ts';
import type { KubeObject, ObjectKind } from '../model/objects.ts';
import type { Kube, Selection } from './kube.ts';
import { backOff } from './transport.ts';

interface WatchEvent<T> {
  type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK' | 'ERROR';
  object: T;
}

/**
 * Yields all selected objects, at once and again after each change, until `kube.signal` aborts.
 * A kind that is not served yet counts as empty.
 */
export async function* watchObjects<T extends KubeObject>(
  kube: Kube,
  kind: ObjectKind,
  selection: Selection,
): AsyncGenerator<T[], never> {
  let hasListed = false;
  for (let fruitless = 0; ; fruitless++) {
    try {
      const listing = await kube.listing<T>(kind, selection);
      if (listing || !hasListed) yield listing?.items ?? [];
      hasListed = true;
      if (listing) {
        const objects = new Map(listing.items.map((object) => [object.metadata.uid, object]));
        for await (const { type, object } of events<T>(
          kube,
          kind,
          selection,
          listing.metadata.resourceVersion,
        )) {
          selection.trim?.(object);
          if (type === 'DELETED') objects.delete(object.metadata.uid);
          else objects.set(object.metadata.uid, object);
          fruitless = 0;
          yield [...objects.values()];
        }
      }
    } catch (error) {
      if (!hasListed || !hasCode(error, 'unreachable', 'lost-race', 'not-found')) throw error;
    }
    await backOff(fruitless, kube.signal);
  }
}

/** Ends when the watch has expired or its connection broke; only a new list is sound after either. */
async function* events<T extends KubeObject>(
  kube: Kube,
  kind: ObjectKind,
  selection: Selection,
  since: string,
): AsyncGenerator<WatchEvent<T>> {
  for (let resourceVersion = since; ; await backOff(0, kube.signal)) {
    const input = await kube.changes(kind, selection, resourceVersion);
    try {
      for await (const line of createInterface({ input })) {
        const event = JSON.parse(line) as WatchEvent<T>;
        if (event.type === 'ERROR') return;
        resourceVersion = event.object.metadata.resourceVersion!;
        if (event.type !== 'BOOKMARK') yield event;
      }
    } catch {
      return;
    } finally {
      // The line reader no longer listens, and the reset that follows is of our own making.
      input.on('error', () => {}).destroy();
    }
  }
}

/** The first selection that `isDone` accepts, or undefined if there is none within `limitMs`. */
export async function watchUntil<T extends KubeObject>(
  kube: Kube,
  kind: ObjectKind,
  selection: Selection,
  isDone: (objects: T[]) => boolean,
  limitMs: number,
): Promise<T[] | undefined> {
  const limit = AbortSignal.timeout(limitMs);
  try {
    const limited = kube.withSignal(AbortSignal.any([kube.signal, limit]));
    for await (const objects of watchObjects<T>(limited, kind, selection)) {
      if (isDone(objects)) return objects;
    }
  } catch (error) {
    if (error !== limit.reason) throw error;
  }
  return undefined;
}
