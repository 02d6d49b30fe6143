import { isKind, kindKey, kinds } from '../kube/kinds.ts';
import type { Kube, Selection } from '../kube/kube.ts';
import type { LiveObject } from '../kube/objects.ts';
import type { KubeObject, ObjectKind, ObjectRef } from '../model/objects.ts';
import { collectionKey, type Reader } from './reader.ts';
import { trim } from './trim.ts';

/** Where a view gets its lists: from watches, or by asking once. */
export interface Lists {
  select(kind: ObjectKind, selection: Selection): Promise<KubeObject[]>;
}

/** Plentiful, and read only to explain trouble. So they are read by namespace, until many have trouble. */
const DETAILS = [
  kinds.Pod,
  kinds.ReplicaSet,
  kinds.Event,
  kinds.ConfigMap,
  kinds.ServiceAccount,
  kinds.PersistentVolume,
];
const FEW_NAMESPACES = 8;

/** Flux reports every pass in an event, and says the same in a condition. */
const NOT_FROM_FLUX = [kinds.Kustomization, kinds.GitRepository, kinds.HelmRelease, kinds.HelmChart]
  .map(({ kind }) => `involvedObject.kind!=${kind}`)
  .join(',');

interface Index {
  byNamespace: Map<string | undefined, KubeObject[]>;
  byName: Map<string, KubeObject>;
}

/** Serves the judges of any number of environments from one list per kind. It shows no Secret. */
export class ClusterView implements Reader {
  private readonly indexes = new WeakMap<KubeObject[], Index>();
  private readonly detailed = new Map<string, Set<string>>();

  /** With `scope`, it lists that namespace in place of the cluster. */
  constructor(
    private readonly lists: Lists,
    private readonly scope?: string,
  ) {}

  async get<T extends KubeObject = LiveObject>(ref: ObjectRef): Promise<T | undefined> {
    const { namespace, name } = ref;
    const isAlone = isKind(ref, kinds.ConfigMap) || (this.scope !== undefined && namespace !== this.scope);
    const objects = await (isAlone
      ? this.select(ref, { namespace, fieldSelector: `metadata.name=${name}` })
      : this.holding(ref, namespace));
    return this.indexOf(objects).byName.get(`${namespace}/${name}`) as T | undefined;
  }

  async list<T extends KubeObject = LiveObject>(
    kind: ObjectKind,
    namespace?: string,
    label?: string,
  ): Promise<T[]> {
    const objects = await this.holding(kind, namespace, label);
    return (
      namespace === undefined ? objects : (this.indexOf(objects).byNamespace.get(namespace) ?? [])
    ) as T[];
  }

  /** A list with at least what was asked for. */
  private holding(kind: ObjectKind, namespace?: string, label?: string): Promise<KubeObject[]> {
    const isDetail = isKind(kind, ...DETAILS);
    const isAlone = this.scope !== undefined || (isDetail && !label && this.isAmongFew(kind, namespace));
    return this.select(kind, {
      namespace: isAlone ? (namespace ?? this.scope) : undefined,
      labelSelector: isDetail ? label : undefined,
      fieldSelector: isKind(kind, kinds.Event) ? NOT_FROM_FLUX : undefined,
    });
  }

  private isAmongFew(kind: ObjectKind, namespace = ''): boolean {
    const namespaces = this.detailed.get(kindKey(kind)) ?? new Set();
    this.detailed.set(kindKey(kind), namespaces);
    if (namespaces.size < FEW_NAMESPACES) namespaces.add(namespace);
    return namespaces.has(namespace);
  }

  private async select(kind: ObjectKind, selection: Selection): Promise<KubeObject[]> {
    return isKind(kind, kinds.Secret) ? [] : this.lists.select(kind, { ...selection, trim });
  }

  private indexOf(objects: KubeObject[]): Index {
    const known = this.indexes.get(objects);
    if (known) return known;
    const index: Index = { byNamespace: new Map(), byName: new Map() };
    for (const object of objects) {
      const { namespace, name } = object.metadata;
      if (!index.byNamespace.has(namespace)) index.byNamespace.set(namespace, []);
      index.byNamespace.get(namespace)!.push(object);
      index.byName.set(`${namespace}/${name}`, object);
    }
    this.indexes.set(objects, index);
    return index;
  }
}

/** Asks for each list once. */
export function listedOnce(kube: Kube): Lists {
  const lists = new Map<string, Promise<KubeObject[]>>();
  return {
    select(kind, selection) {
      const key = collectionKey(kind, selection);
      if (!lists.has(key)) lists.set(key, kube.list(kind, selection));
      return lists.get(key)!;
    },
  };
}
