import { isDeepStrictEqual } from 'node:util';
import { formatPath } from '../../formats/value-path.ts';
import { AddressPool } from '../../model/addresses.ts';
import { PcloudError } from '../../model/errors.ts';
import type { EnvironmentRecord } from '../../model/records.ts';
import type { Settings } from '../../model/settings.ts';
import { leafPaths, valueAt } from '../apps/values.ts';
import { readableEnvironments } from '../environments/records.ts';
import {
  checkChartValues,
  checkSettings,
  completeSettings,
  defaultDomain,
  type ClusterFacts,
} from './settings.ts';
import { writeCluster, type Platform } from './state.ts';

const fixedSettings: Partial<Record<keyof Settings, string>> = {
  repo: 'Flux and every checkout follow that repo',
  branch: 'Flux and every checkout follow that branch',
  softServeIp: 'every checkout and pinned host key names that address',
  hub: "the cluster's repos would not move",
  storageDir: 'Longhorn would not move the data that is already there',
  existing: 'volumes, addresses and certificates depend on the parts in use',
};

export interface SettingChange {
  key: string;
  from?: unknown;
  to?: unknown;
}

/**
 * Checks the step from the settings in force to those wanted, and records them in `cluster.yaml`.
 * One that is left out returns to its default.
 */
export async function changeSettings(
  platform: Platform,
  inForce: Settings,
  wanted: Partial<Settings>,
  facts: ClusterFacts,
): Promise<SettingChange[]> {
  const followsIngress =
    wanted.domain === defaultDomain(inForce.ingressIp) && wanted.domain === inForce.domain;
  const settings = completeSettings({ ...wanted, ...(followsIngress && { domain: undefined }) }, facts);
  for (const [key, reason] of Object.entries(fixedSettings) as [keyof Settings, string][]) {
    if (!isDeepStrictEqual(inForce[key], settings[key])) throw cannotChange(key, inForce[key], reason);
  }
  const changes = changesBetween(inForce, settings);
  if (changes.length > 0) {
    // A node that has left must not stand in the way of every other change.
    const workerNodes = Math.max(facts.workerNodes, inForce.volumeDefaultReplicaCount);
    checkSettings(settings, { ...facts, workerNodes });
    checkChartValues({ ...platform.cluster, settings }, platform.access);
    for (const record of await readableEnvironments(platform)) checkAddressesStay(settings, record);
  }
  await writeCluster(platform, { ...platform.cluster, settings });
  return changes;
}

export function cannotChange(setting: string, present: unknown, reason: string): PcloudError {
  return new PcloudError(
    'refused',
    `${setting} cannot be changed after bootstrap, because ${reason}`,
    present === undefined ? 'Leave it out.' : `Keep it at ${JSON.stringify(present)}.`,
  );
}

export function changesBetween(before: Settings, after: Settings): SettingChange[] {
  const paths = new Map([...leafPaths(after), ...leafPaths(before)].map((path) => [formatPath(path), path]));
  return [...paths]
    .map(([key, path]) => ({ key, from: valueAt(before, path), to: valueAt(after, path) }))
    .filter(({ from, to }) => !isDeepStrictEqual(from, to));
}

export function describeSettingChange({ key, from, to }: SettingChange): string {
  const shown = (value: unknown): string => (value === undefined ? '(unset)' : JSON.stringify(value));
  return `${key}: ${shown(from)} -> ${shown(to)}`;
}

function checkAddressesStay(settings: Settings, { name, addresses = [] }: EnvironmentRecord): void {
  const pool = new AddressPool(settings.addressPool);
  const lost = addresses.find(({ address }) => !pool.has(address) || address === settings.ingressIp);
  if (!lost) return;
  throw new PcloudError(
    'refused',
    `this would take the address ${lost.address} from the app ${lost.app} in ${name}`,
    'Keep that address in the pool and for that app, or remove the app first.',
  );
}
