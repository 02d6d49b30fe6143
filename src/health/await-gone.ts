import { isKind, kinds } from '../kube/kinds.ts';
import { conditionOf, type LiveObject } from '../kube/objects.ts';
import type { ObjectRef } from '../model/objects.ts';
import type { Pod } from './judge-pod.ts';
import type { Observer } from './observer.ts';
import type { Reader } from './reader.ts';
import { ready, type Verdict, waiting, wordsOf } from './verdict.ts';
import { type WaitOptions, waitUntilReady } from './wait.ts';

export function awaitGone(observer: Observer, ref: ObjectRef, options: WaitOptions): Promise<void> {
  const judge = async (reader: Reader): Promise<Verdict> => {
    const object = await reader.get(ref);
    return object ? waiting(ref, await deletionBlocker(object, reader)) : ready;
  };
  return waitUntilReady(observer, judge, options);
}

/** Why the object is still there. */
export async function deletionBlocker(object: LiveObject, reader: Reader): Promise<string> {
  const { deletionTimestamp, finalizers = [] } = object.metadata;
  if (!deletionTimestamp) return 'its deletion has not started';
  if (isKind(object, kinds.Namespace)) {
    const remains = object.status?.conditions?.filter(({ status }) => status === 'True') ?? [];
    if (remains.length > 0) return remains.map(({ message }) => message).join('; ');
  }
  const user = isKind(object, kinds.PersistentVolumeClaim) && (await podUsing(object, reader));
  if (user) return `Pod ${user.metadata.name} still uses it`;
  const readiness = conditionOf(object, 'Ready');
  const trouble = readiness?.status === 'False' ? ` (${wordsOf(readiness)})` : '';
  return (
    (finalizers.length > 0 ? `held by the finalizer ${finalizers.join(', ')}` : 'being deleted') + trouble
  );
}

async function podUsing({ metadata }: LiveObject, reader: Reader): Promise<Pod | undefined> {
  const pods = await reader.list<Pod>(kinds.Pod, metadata.namespace);
  return pods.find(({ spec }) =>
    spec.volumes?.some((volume) => volume.persistentVolumeClaim?.claimName === metadata.name),
  );
}
