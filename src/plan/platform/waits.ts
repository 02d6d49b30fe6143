import { infrastructureUnit } from '../../model/flux-objects.ts';
import type { ClusterRecord } from '../../model/records.ts';
import { awaitPlatformRoot } from '../environments/unit.ts';
import type { GoneWait, Plan } from '../plan.ts';
import { components, componentsOf, type Component } from './components.ts';
import { awaitInfrastructure, infrastructureFolder, plainUnits } from './infrastructure.ts';

export interface PlatformUnit {
  name: string;
  title: string;
  /** Must be healthy before this one can be. */
  after?: Component;
}

const flux: PlatformUnit = { name: 'flux', title: 'Flux' };

/** Each comes after the one that it needs. */
export function platformUnits(cluster: ClusterRecord): PlatformUnit[] {
  return [flux, ...componentsOf(cluster), ...plainUnits(cluster.settings)];
}

/** Until the units that hold one of `paths`, or else all of them, are healthy. */
export function awaitPlatform(cluster: ClusterRecord, paths?: string[]): Plan {
  const { repo } = cluster.settings;
  const hasChanged = (unit: PlatformUnit): boolean => {
    const folder = unit === flux ? 'pcloud-flux' : infrastructureFolder(unit.name);
    return paths?.some((path) => path.startsWith(`${folder}/`)) ?? true;
  };
  const units = platformUnits(cluster).filter(hasChanged);
  const leaving = components.filter(
    (part) => part.removable && paths && hasChanged(part) && !units.includes(part),
  );
  const depthOf = ({ after }: PlatformUnit): number =>
    after && units.includes(after) ? depthOf(after) + 1 : 0;
  // Traefik cannot get a new address before the pool holds it.
  const stageOf = (unit: PlatformUnit): number =>
    unit.name === 'traefik' && units.some(({ name }) => name === 'address-pool') ? 2 : depthOf(unit);
  const stages = [0, 1, 2].map((stage) => units.filter((unit) => stageOf(unit) === stage));
  return [
    awaitPlatformRoot(repo),
    leaving.map(awaitUninstalled),
    ...stages.map((stage) => stage.map((unit) => awaitInfrastructure(repo, unit))),
  ];
}

function awaitUninstalled({ name, title }: Component): GoneWait {
  const objects = [
    { apiVersion: 'kustomize.toolkit.fluxcd.io/v1', kind: 'Kustomization', ...infrastructureUnit(name) },
    { apiVersion: 'helm.toolkit.fluxcd.io/v2', kind: 'HelmRelease', ...infrastructureUnit(name) },
  ];
  return { type: 'gone', title: `Uninstall ${title}`, objects };
}
