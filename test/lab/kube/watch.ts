import { addAbortSignal } from 'node:stream';
import { createInterface } from 'node:readline';
import type { Api } from './api.ts';
import { pathOf } from './kinds.ts';
import { aborted, coalesce, pause } from './waiting.ts';

export interface Scope {
  api: Api;
  signal: AbortSignal;
  log(line: string): void;
}

/**
 * A controller's loop: calls `sync` with all objects of each kind whenever one changes, and again soon
 * after a failure, until the scope ends. A kind may carry a field selector: `Secret?type=Opaque`.
 */
export async function reconcile(scope: Scope, kinds: string[], sync: (...lists: any[][]) => unknown) {
  const lists: (Map<string, any> | undefined)[] = kinds.map(() => undefined);
  const trigger = coalesce(async () => {
    if (scope.signal.aborted || lists.includes(undefined)) return;
    try {
      await sync(...lists.map((objects) => [...objects!.values()]));
    } catch (error: any) {
      scope.log(error.message);
      void pause(0.5, scope.signal).then(trigger);
    }
  });
  kinds.forEach((kind, index) => {
    void mirror(scope, kind, (objects) => {
      lists[index] = objects;
      void trigger();
    });
  });
  await aborted(scope.signal);
  await trigger();
}

/** Resolves once `isMet` holds for the objects of these kinds, or the scope ends. */
export async function until(scope: Scope, kinds: string[], isMet: (...lists: any[][]) => unknown) {
  const met = new AbortController();
  const signal = AbortSignal.any([scope.signal, met.signal]);
  await reconcile({ ...scope, signal }, kinds, (...lists) => isMet(...lists) && met.abort());
}

/** One object's failure holds back no other. */
export async function forEach(objects: any[], sync: (object: any) => unknown) {
  const results = await Promise.allSettled(objects.map(async (object) => sync(object)));
  const failure = results.find((result) => result.status === 'rejected');
  if (failure) throw failure.reason;
}

async function mirror({ api, signal }: Scope, source: string, changed: (objects: Map<string, any>) => void) {
  const [kind, selector = ''] = source.split('?');
  const path = `${pathOf(kind!)}?fieldSelector=${encodeURIComponent(selector)}`;
  while (!signal.aborted) {
    try {
      const { items, metadata } = await api.send('GET', path);
      const objects = new Map<string, any>(items.map((item) => [item.metadata.uid, item]));
      changed(objects);
      const stream = await api.open('GET', `${path}&watch=1&resourceVersion=${metadata.resourceVersion}`);
      const lines = createInterface(addAbortSignal(signal, stream)).on('error', () => {});
      for await (const line of lines) {
        const { type, object } = JSON.parse(line);
        if (type === 'ERROR') continue;
        if (type === 'DELETED') objects.delete(object.metadata.uid);
        else objects.set(object.metadata.uid, object);
        changed(objects);
      }
    } catch {
      // The API server is restarting, or the kind is not installed yet.
      await pause(0.25, signal);
    }
  }
}
