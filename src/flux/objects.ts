import { kinds } from '../kube/kinds.ts';
import type { LiveObject } from '../kube/objects.ts';
import type { ObjectName, ObjectRef } from '../model/objects.ts';

export type FluxObject<Spec = object, Status = object> = LiveObject<
  Spec & { suspend?: boolean },
  Status & { lastHandledReconcileAt?: string }
>;

type SourceRef = ObjectName & { kind: string };

export type Source = FluxObject<object, { artifact?: { revision: string } }>;

interface Inventory {
  inventory?: { entries?: { id: string; v: string }[] };
}

export type Kustomization = FluxObject<
  { sourceRef: SourceRef; path?: string },
  Inventory & { lastAppliedRevision?: string; lastAttemptedRevision?: string }
>;

export type HelmChart = FluxObject<
  { chart: string; sourceRef: SourceRef },
  { artifact?: { revision: string }; observedSourceArtifactRevision?: string }
>;

export type HelmRelease = FluxObject<
  {
    targetNamespace?: string;
    chart?: { spec: { chart: string; reconcileStrategy?: string } };
    valuesFrom?: { kind: string; name: string }[];
  },
  Inventory & { helmChart?: string; lastAttemptedRevision?: string }
>;

export function sourceOf({ spec, metadata }: Kustomization | HelmChart): ObjectRef {
  const { kind, name, namespace = metadata.namespace } = spec.sourceRef;
  return { apiVersion: kinds.GitRepository.apiVersion, kind, name, namespace };
}

/** A revision reads `main@sha1:COMMIT`. */
export function commitOf(revision: string): string {
  return revision.slice(revision.lastIndexOf(':') + 1);
}

/** What the object has applied. */
export function inventoryOf({ status }: Kustomization | HelmRelease): ObjectRef[] {
  return (status?.inventory?.entries ?? []).map(({ id, v: version }) => {
    // NAMESPACE_NAME_GROUP_KIND, where a colon in the name is written as two underscores.
    const [, namespace, name = '', group, kind = ''] = /^([^_]*)_(.*)_([^_]*)_([^_]*)$/.exec(id) ?? [];
    return {
      apiVersion: group ? `${group}/${version}` : version,
      kind,
      name: name.replaceAll('__', ':'),
      namespace: namespace || undefined,
    };
  });
}
