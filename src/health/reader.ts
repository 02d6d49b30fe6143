import { kindKey } from '../kube/kinds.ts';
import type { Kube, Selection } from '../kube/kube.ts';
import type { LiveObject } from '../kube/objects.ts';
import { hasCode } from '../model/errors.ts';
import type { KubeObject, ObjectKind, ObjectRef } from '../model/objects.ts';

/** What a judge sees of the cluster. */
export interface Reader {
  get<T extends KubeObject = LiveObject>(ref: ObjectRef): Promise<T | undefined>;
  /** With `label`, the reader may leave out the objects that lack it. */
  list<T extends KubeObject = LiveObject>(kind: ObjectKind, namespace?: string, label?: string): Promise<T[]>;
}

/** Every read asks the API server, so what is read after its owner is at least as new as that owner. */
export function directReader(kube: Kube): Reader {
  return {
    get: (ref) => kube.get(ref),
    list: (kind, namespace) => kube.list(kind, { namespace }),
  };
}

export function collectionKey(
  kind: ObjectKind,
  { namespace, labelSelector, fieldSelector }: Selection,
): string {
  return [kindKey(kind), namespace, labelSelector, fieldSelector].join(' ');
}

/** For what only adds detail or speed, and which a caller with few rights can do without. */
export async function ifAllowed<T>(result: Promise<T>): Promise<T | undefined> {
  try {
    return await result;
  } catch (error) {
    if (hasCode(error, 'forbidden')) return undefined;
    throw error;
  }
}
