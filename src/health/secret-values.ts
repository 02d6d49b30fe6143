import { type HelmRelease, inventoryOf } from '../flux/objects.ts';
import { describeRef, isKind, kinds } from '../kube/kinds.ts';
import type { Kube } from '../kube/kube.ts';
import type { LiveObject } from '../kube/objects.ts';
import type { KubeObject, ObjectRef } from '../model/objects.ts';
import type { Reader } from './reader.ts';

type Named = { name?: string };
interface Container {
  env?: { valueFrom?: { secretKeyRef?: Named } }[];
  envFrom?: { secretRef?: Named }[];
}
type Pod = LiveObject<{
  initContainers?: Container[];
  containers: Container[];
  volumes?: { secret?: { secretName?: string }; projected?: { sources?: { secret?: Named }[] } }[];
}>;

/** Hiding these, or anything shorter, would garble every message and protect nothing. */
const PUBLIC_KEY = /^(host|port|database|user(name)?|.*\.crt)$/i;
const SHORTEST = 4;
const SHORTEST_LINE = 16;

/** The values of the Secrets that these objects apply or read. Each is asked for by name. */
export async function secretValuesOf(refs: ObjectRef[], reader: Reader, kube: Kube): Promise<string[]> {
  const objects = await Promise.all(refs.map((ref) => reader.get(ref)));
  const used = objects.flatMap((object) => (object ? secretsUsedBy(object) : []));
  const distinct = [...new Map(used.map((ref) => [describeRef(ref), ref])).values()];
  const secrets = await Promise.all(
    distinct.map((ref) => kube.get<KubeObject & { data?: Record<string, string> }>(ref)),
  );
  const entries = secrets
    .flatMap((secret) => Object.entries(secret?.data ?? {}))
    .filter(([key]) => !PUBLIC_KEY.test(key));
  const values = await Promise.all(
    entries.map(([key, data]) => partsOf(key, Buffer.from(data, 'base64').toString())),
  );
  return values.flat().filter((value) => value.length >= SHORTEST);
}

function secretsUsedBy(object: LiveObject): ObjectRef[] {
  if (isKind(object, kinds.Kustomization)) {
    return inventoryOf(object).filter((ref) => isKind(ref, kinds.Secret));
  }
  const { valuesFrom = [] } = isKind(object, kinds.HelmRelease) ? (object as HelmRelease).spec : {};
  const names = isKind(object, kinds.Pod)
    ? mountedBy(object as Pod)
    : valuesFrom.filter(({ kind }) => kind === 'Secret').map(({ name }) => name);
  return names.flatMap((name) =>
    name ? { ...kinds.Secret, name, namespace: object.metadata.namespace } : [],
  );
}

function mountedBy({ spec: { initContainers = [], containers, volumes = [] } }: Pod): (string | undefined)[] {
  return [
    ...[...initContainers, ...containers].flatMap(({ env = [], envFrom = [] }) => [
      ...env.map(({ valueFrom }) => valueFrom?.secretKeyRef?.name),
      ...envFrom.map(({ secretRef }) => secretRef?.name),
    ]),
    ...volumes.flatMap(({ secret, projected }) => [
      secret?.secretName,
      ...(projected?.sources ?? []).map((source) => source.secret?.name),
    ]),
  ];
}

/** A program that complains of a file quotes a line of it, and Helm quotes one of its values. */
async function partsOf(key: string, value: string): Promise<string[]> {
  const lines = value.split('\n').map((line) => line.trim());
  const parts = [value.trim(), ...lines.filter(({ length }) => length >= SHORTEST_LINE)];
  if (key !== 'values.yaml') return parts;
  const { scalarsIn } = await import('../formats/yaml-scalars.ts');
  return [...parts, ...scalarsIn(value).map((scalar) => scalar.trim())];
}
