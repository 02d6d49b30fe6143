import { awaitPlatformRoot } from '../environments/unit.ts';
import type { Plan } from '../plan.ts';
import { componentsOf, type Component } from './components.ts';
import { awaitInfrastructure, infrastructureFolder, plainUnits } from './infrastructure.ts';
import type { ClusterRecord } from '../../model/records.ts';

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
  const units = platformUnits(cluster).filter((unit) => {
    const folder = unit === flux ? 'pcloud-flux' : infrastructureFolder(unit.name);
    return paths?.some((path) => path.startsWith(`${folder}/`)) ?? true;
  });
  const depthOf = ({ after }: PlatformUnit): number =>
    after && units.includes(after) ? depthOf(after) + 1 : 0;
  // Traefik cannot get a new address before the pool holds it.
  const stageOf = (unit: PlatformUnit): number =>
    unit.name === 'traefik' && units.some(({ name }) => name === 'address-pool') ? 2 : depthOf(unit);
  const stages = [0, 1, 2].map((stage) => units.filter((unit) => stageOf(unit) === stage));
  return [
    awaitPlatformRoot(repo),
    ...stages.map((stage) => stage.map((unit) => awaitInfrastructure(repo, unit))),
  ];
}
