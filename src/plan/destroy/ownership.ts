// Which objects of a cluster pcloud installed, told by the marks that Flux and Helm leave on them.
import { environmentUnit } from '../../model/flux-objects.ts';
import { fluxNamespace } from '../../model/names.ts';
import type { KubeObject, ObjectMeta } from '../../model/objects.ts';
import { scheduleUnit } from '../backup/schedule.ts';
import { components, longhorn, type Component } from '../platform/components.ts';

/** An object with its metadata, and of its spec only what `destroy` reads. */
export interface Found extends KubeObject {
  spec?: {
    group?: string;
    names?: { kind: string };
    claimRef?: { namespace: string; name: string };
    csi?: { driver: string; volumeHandle: string };
  };
}

export const ofEnvironment = 'environment';

const plainUnits = ['flux', 'tenancy', 'address-pool', 'issuer', scheduleUnit];
const workloadKinds = ['Deployment', 'StatefulSet', 'DaemonSet', 'ReplicaSet', 'CronJob', 'Job', 'Pod'];

export function isA({ apiVersion, kind }: KubeObject, ...coreKinds: string[]): boolean {
  return apiVersion === 'v1' && coreKinds.includes(kind);
}

export function isWorkload({ apiVersion, kind }: KubeObject): boolean {
  return ['v1', 'apps/v1', 'batch/v1'].includes(apiVersion) && workloadKinds.includes(kind);
}

export function isReleaseRecord(object: KubeObject): boolean {
  return isA(object, 'Secret') && object.metadata.labels?.owner === 'helm';
}

export function environmentsIn(objects: Found[]): Set<string> {
  const own = objects.filter(
    (object) => isA(object, 'Namespace') && object.metadata.labels?.['pcloud/environment'],
  );
  return new Set(own.map(({ metadata }) => metadata.name));
}

/** The marker names those of bootstrap. One that came later shows by what its unit has applied. */
export function partsIn(objects: Found[], marked: string[]): string[] {
  const applied = new Set(objects.map(({ metadata }) => platformOwner(metadata, 'kustomize')));
  const isOwn = ({ name, onDemand, removable }: Component): boolean =>
    marked.includes(name) || (Boolean(onDemand ?? removable) && applied.has(name));
  return components.filter(isOwn).map(({ name }) => name);
}

/** Returns a function that names the unit or component that an object belongs to, or says `ofEnvironment`. */
export function ownersAmong(
  parts: string[],
  environments: Set<string>,
): (object: Found) => string | undefined {
  const own = components.filter(({ name }) => parts.includes(name));
  const environmentUnits = new Set([...environments].map((name) => environmentUnit(name).name));
  return (object) => {
    const { metadata } = object;
    const { labels = {}, annotations = {}, namespace = '' } = metadata;
    const isRecord = isReleaseRecord(object);
    const appliedFrom = ['kustomize', 'helm'].map((tool) => labels[`${tool}.toolkit.fluxcd.io/namespace`]);
    if (environments.has(namespace) && (isRecord || appliedFrom.includes(namespace))) return ofEnvironment;

    const [release, releasedIn] = isRecord
      ? [labels.name, namespace]
      : [annotations['meta.helm.sh/release-name'], annotations['meta.helm.sh/release-namespace']];
    const part = own.find(
      (each) =>
        (each.name === release && each.namespace === releasedIn) ||
        each.name === platformOwner(metadata, 'helm'),
    );
    if (part) return part.name;
    const unit = platformOwner(metadata, 'kustomize') ?? '';
    if (environmentUnits.has(unit)) return ofEnvironment;
    if (plainUnits.includes(unit) || parts.includes(unit)) return unit;
    // Before Flux has applied its own unit.
    const isFlux =
      labels['app.kubernetes.io/part-of'] === 'flux' &&
      labels['app.kubernetes.io/instance'] === fluxNamespace;
    return isFlux ? 'flux' : undefined;
  };
}

/** A component's namespace in which someone else runs something is not pcloud's to delete. */
export function namespacesIn(objects: Found[], parts: string[]): string[] {
  const environments = environmentsIn(objects);
  const ownerOf = ownersAmong(parts, environments);
  const isStranger = (object: Found): boolean =>
    isWorkload(object) &&
    !object.metadata.ownerReferences?.length &&
    !object.metadata.annotations?.['helm.sh/hook'] &&
    !ownerOf(object);
  const shared = new Set(objects.filter(isStranger).map(({ metadata }) => metadata.namespace));
  // Longhorn's manager makes workloads of its own.
  shared.delete(longhorn.namespace);
  const ofParts = components
    .filter((part) => 'podSecurity' in part && parts.includes(part.name))
    .map(({ namespace }) => namespace);
  return [
    ...[fluxNamespace, 'pcloud-access', ...ofParts].filter((name) => !shared.has(name)),
    ...environments,
  ];
}

function platformOwner({ labels = {} }: ObjectMeta, tool: 'kustomize' | 'helm'): string | undefined {
  const isPlatforms = labels[`${tool}.toolkit.fluxcd.io/namespace`] === fluxNamespace;
  return isPlatforms ? labels[`${tool}.toolkit.fluxcd.io/name`] : undefined;
}
