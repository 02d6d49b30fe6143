// What an environment had when it was deleted with its data kept. The platform repo's history remembers.
import { readUserFile } from '../../formats/user-file.ts';
import { AddressPool } from '../../model/addresses.ts';
import type { SecretManifest } from '../../model/objects.ts';
import { environmentRecordSchema, type AddressGrant, type EnvironmentRecord } from '../../model/records.ts';
import { inFile } from '../draft.ts';
import type { Platform } from '../platform/state.ts';
import { environmentRecordPath, readableEnvironments } from './records.ts';

/** Its settings, its shares, and those of its addresses that are still free. */
export async function formerRecord(platform: Platform, name: string): Promise<EnvironmentRecord | undefined> {
  const { repo } = platform.draft;
  const path = environmentRecordPath(name);
  const bytes = await repo.files.readLastKnown(path);
  if (!bytes) return undefined;
  const read = (): EnvironmentRecord =>
    readUserFile(path, bytes, environmentRecordSchema) as EnvironmentRecord;
  const { domain, owner, quota, shares, addresses = [], deletion } = await inFile(repo.name, path, read);
  if (deletion === 'delete-data') return undefined;
  const free = await stillFree(platform, addresses);
  return { name, domain, owner, quota, shares, addresses: free.length > 0 ? free : undefined };
}

export async function formerSecret({ draft }: Platform, path: string): Promise<SecretManifest | undefined> {
  const former = await draft.repo.files.readLastKnown(path);
  return (
    former && (await inFile(draft.repo.name, path, () => draft.repo.openSecret(former.toString()))).secret
  );
}

async function stillFree(platform: Platform, grants: AddressGrant[]): Promise<AddressGrant[]> {
  const { addressPool, ingressIp } = platform.cluster.settings;
  const pool = new AddressPool(addressPool);
  const others = (await readableEnvironments(platform)).flatMap(({ addresses = [] }) => addresses);
  const taken = [ingressIp, ...others.map(({ address }) => address)];
  return grants.filter(({ address }) => pool.has(address) && !taken.includes(address));
}
