import { AddressPool } from '../../model/addresses.ts';
import type { AddressGrant } from '../../model/records.ts';
import { publicPortsOf } from '../catalog/needs.ts';
import { environmentNames, readEnvironment } from '../environments/records.ts';
import { writeEnvironment } from '../environments/unit.ts';
import type { Platform } from '../platform/state.ts';
import type { App } from './read-app.ts';
import { effectiveValues } from './render-catalog-app.ts';
import { entryOf } from './source.ts';

export function portsOf(app: App): AddressGrant['ports'] {
  const entry = entryOf(app.source);
  return entry ? publicPortsOf(entry, effectiveValues(app, entry)) : [];
}

/** Opens the ports on the address that the app has, or else on the first one that nobody else has. */
export async function grantAddress(
  platform: Platform,
  environment: string,
  { app, ports }: Omit<AddressGrant, 'address'>,
  inUse: string[],
): Promise<string> {
  const record = await readEnvironment(platform, environment);
  const grants = record.addresses ?? [];
  const held = grants.find((grant) => grant.app === app);
  const grant = { app, address: held?.address ?? (await freeAddress(platform, inUse)), ports };
  const addresses = held ? grants.with(grants.indexOf(held), grant) : [...grants, grant];
  await writeEnvironment(platform, { ...record, addresses });
  return grant.address;
}

export async function releaseAddress(platform: Platform, environment: string, app: string): Promise<void> {
  const { addresses = [], ...record } = await readEnvironment(platform, environment);
  const rest = addresses.filter((grant) => grant.app !== app);
  await writeEnvironment(platform, rest.length > 0 ? { ...record, addresses: rest } : record);
}

/** A record that cannot be read fails this, since it may hold any address. */
async function freeAddress(platform: Platform, inUse: string[]): Promise<string> {
  const { addressPool, softServeIp, ingressIp } = platform.cluster.settings;
  const records = await Promise.all(
    (await environmentNames(platform)).map((name) => readEnvironment(platform, name)),
  );
  const granted = records.flatMap(({ addresses = [] }) => addresses.map(({ address }) => address));
  return new AddressPool(addressPool).firstFree([softServeIp, ingressIp, ...granted, ...inUse]);
}
