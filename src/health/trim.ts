import type { KubeObject } from '../model/objects.ts';

interface Bulky extends KubeObject {
  metadata: KubeObject['metadata'] & { managedFields?: unknown };
  spec?: Record<string, unknown>;
  status?: Record<string, unknown>;
}

const UNREAD_SPEC = ['template', 'values', 'postRenderers', 'patches', 'affinity', 'tolerations'];
const UNREAD_STATUS = ['history', 'images'];

/** Drops the large parts that no judge reads. They are most of an object. */
export function trim(object: Bulky): void {
  const { metadata, spec, status } = object;
  // Deleting a field would turn the object into a slower and larger dictionary.
  metadata.managedFields &&= undefined;
  for (const field of UNREAD_SPEC) if (spec) spec[field] &&= undefined;
  for (const field of UNREAD_STATUS) if (status) status[field] &&= undefined;
  delete metadata.annotations?.['kubectl.kubernetes.io/last-applied-configuration'];
}
