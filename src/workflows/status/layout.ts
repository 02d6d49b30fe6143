// Which environments, apps and parts of the platform exist, as the cluster tells it. Git may be down.
import type { Kustomization } from '../../flux/objects.ts';
import { lineageOf } from '../../health/lineage.ts';
import type { Reader } from '../../health/reader.ts';
import { isKind, kinds } from '../../kube/kinds.ts';
import { appUnit, environmentRoot, environmentUnit, platformRoot } from '../../model/flux-objects.ts';
import { fluxNamespace } from '../../model/names.ts';
import type { KubeObject, ObjectName } from '../../model/objects.ts';
import type { Holder } from './report.ts';

export interface NamedUnit {
  name: string;
  unit: ObjectName;
}

/** Also one whose unit has gone, while its namespace is still being deleted. */
export async function environmentNames(reader: Reader): Promise<string[]> {
  const [units, namespaces] = await Promise.all([
    reader.list<Kustomization>(kinds.Kustomization, fluxNamespace),
    reader.list(kinds.Namespace),
  ]);
  const leaving = namespaces.filter(
    ({ metadata }) => metadata.deletionTimestamp && isEnvironment({ metadata }),
  );
  const names = [
    ...units.flatMap((unit) => environmentOf(unit) ?? []),
    ...leaving.map(({ metadata }) => metadata.name),
  ];
  return [...new Set(names)].sort();
}

export async function platformUnits(reader: Reader): Promise<NamedUnit[]> {
  const units = await reader.list<Kustomization>(kinds.Kustomization, fluxNamespace);
  const parts = units.filter((unit) => unit.metadata.name !== platformRoot.name && !environmentOf(unit));
  return byName(parts.map(({ metadata: { name, namespace } }) => ({ name, unit: { name, namespace } })));
}

/** Every unit in the environment's namespace, also one that was written by hand. */
export async function appUnits(reader: Reader, environment: string): Promise<NamedUnit[]> {
  const units = await reader.list(kinds.Kustomization, environment);
  const apps = units.filter(({ metadata }) => metadata.name !== environmentRoot(environment).name);
  return byName(
    apps.map(({ metadata: { name, namespace } }) => ({ name: appNameOf(name), unit: { name, namespace } })),
  );
}

/** Labels can be written by hand, so what is in an environment is never another's. */
export async function holderOf(
  object: KubeObject,
  reader: Reader,
  environments: Set<string>,
): Promise<Holder> {
  const { namespace = '' } = object.metadata;
  const environment = environments.has(namespace) ? namespace : undefined;
  const [top] = await lineageOf(object, reader);
  const root = environment ? environmentRoot(environment) : platformRoot;
  if (
    !top ||
    !isKind(top, kinds.Kustomization) ||
    top.namespace !== root.namespace ||
    top.name === root.name
  ) {
    return { environment };
  }
  return { environment, unit: environment ? appNameOf(top.name) : top.name };
}

function isEnvironment({ metadata }: Pick<KubeObject, 'metadata'>): boolean {
  return metadata.labels?.['pcloud/environment'] !== undefined;
}

function environmentOf({ metadata, spec }: Kustomization): string | undefined {
  const name = /^\.\/environments\/([^/]+)\//.exec(spec.path ?? '')?.[1];
  return name && environmentUnit(name).name === metadata.name ? name : undefined;
}

function appNameOf(unit: string): string {
  const prefix = appUnit('', '').name;
  return unit.startsWith(prefix) ? unit.slice(prefix.length) : unit;
}

function byName(units: NamedUnit[]): NamedUnit[] {
  return units.sort((a, b) => (a.name < b.name ? -1 : 1));
}
