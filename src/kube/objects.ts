import type { KubeObject, ObjectRef } from '../model/objects.ts';

export interface Condition {
  type: string;
  status: 'True' | 'False' | 'Unknown';
  reason?: string;
  message?: string;
  observedGeneration?: number;
  lastTransitionTime?: string;
}

/** An object as the cluster returns it, with the status fields that most controllers share. */
export interface LiveObject<Spec = object, Status = object> extends KubeObject {
  spec: Spec;
  status?: Status & { observedGeneration?: number; conditions?: Condition[] };
}

export function refOf({ apiVersion, kind, metadata }: KubeObject): ObjectRef {
  return { apiVersion, kind, name: metadata.name, namespace: metadata.namespace };
}

/** A condition that says it was made for an older spec counts as absent. */
export function conditionOf({ metadata, status }: LiveObject, type: string): Condition | undefined {
  return status?.conditions?.find(
    ({ type: candidate, observedGeneration = metadata.generation }) =>
      candidate === type && observedGeneration === metadata.generation,
  );
}

export function isTrue(object: LiveObject, type: string): boolean {
  return conditionOf(object, type)?.status === 'True';
}

export function isObserved({ metadata, status }: LiveObject): boolean {
  return status?.observedGeneration === metadata.generation;
}
