import { isDeepStrictEqual } from 'node:util';
import { mergeValues } from '../../formats/values.ts';
import { AddressPool } from '../../model/addresses.ts';
import { PcloudError } from '../../model/errors.ts';
import type { Settings } from '../../model/settings.ts';
import { readableEnvironments } from '../environments/records.ts';
import { writeEnvironment } from '../environments/unit.ts';
import { isAdopting, writeInfrastructure } from './infrastructure.ts';
import { checkChartValues, checkSettings, defaultDomain, type ClusterFacts } from './settings.ts';
import { writeCluster, type Platform } from './state.ts';

const fixedSettings: Partial<Record<keyof Settings, string>> = {
  repo: 'Flux and every checkout follow that repo',
  branch: 'Flux and every checkout follow that branch',
  softServeIp: 'every checkout and pinned host key names that address',
  storageDir: 'Longhorn would not move the data that is already there',
  existing: 'volumes, addresses and certificates depend on the parts in use',
};

/** Lays settings over those in git and rewrites what depends on them. Returns the names of those that changed. */
export async function changeSettings(
  platform: Platform,
  given: Partial<Settings>,
  facts: ClusterFacts,
): Promise<(keyof Settings)[]> {
  const present = platform.cluster.settings;
  const settings = withChanges(present, given);
  const keys = Object.keys({ ...present, ...settings }) as (keyof Settings)[];
  const changed = keys.filter((key) => !isDeepStrictEqual(present[key], settings[key]));
  if (changed.length === 0) return [];
  for (const key of changed) {
    const reason = fixedSettings[key];
    if (reason) throw cannotChange(key, present[key], reason);
  }
  checkSettings(settings, facts);
  checkChartValues(settings, platform.access);

  const environments = await readableEnvironments(platform);
  const pool = new AddressPool(settings.addressPool);
  for (const { name, addresses = [] } of environments) {
    const lost = addresses.find(({ address }) => !pool.has(address) || address === settings.ingressIp);
    if (!lost) continue;
    throw new PcloudError(
      'refused',
      `this would take the address ${lost.address} from the app ${lost.app} in ${name}`,
      'Keep that address in the pool and for that app, or remove the app first.',
    );
  }

  const adopting = await isAdopting(platform);
  await writeCluster(platform, { ...platform.cluster, settings });
  await writeInfrastructure(platform, { adopting });
  for (const record of environments) await writeEnvironment(platform, record);
  return changed;
}

export function cannotChange(setting: string, present: unknown, reason: string): PcloudError {
  return new PcloudError(
    'refused',
    `${setting} cannot be changed after bootstrap, because ${reason}`,
    present === undefined ? 'Leave it out.' : `Leave it out, or set it back to ${JSON.stringify(present)}.`,
  );
}

function withChanges(present: Settings, given: Partial<Settings>): Settings {
  const settings = mergeValues(present, given) as Settings;
  const followsIngress = given.domain === undefined && present.domain === defaultDomain(present.ingressIp);
  return {
    ...settings,
    addressPool: given.addressPool ? new AddressPool(given.addressPool).entries() : present.addressPool,
    domain: followsIngress ? defaultDomain(settings.ingressIp) : settings.domain,
  };
}
