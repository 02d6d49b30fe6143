import { AddressPool } from '../../model/addresses.ts';
import type { AddressGrant } from '../../model/records.ts';
import { Draft } from '../../plan/draft.ts';
import {
  environmentRecordPath,
  findEnvironment,
  readableEnvironments,
  readEnvironment,
} from '../../plan/environments/records.ts';
import { writeEnvironment } from '../../plan/environments/unit.ts';
import type { Platform } from '../../plan/platform/state.ts';
import { readClusterFacts } from '../cluster-facts.ts';
import { requirePlatform, type OpenEnvironment } from '../open-repos.ts';
import type { Session } from '../session.ts';

/** Grants an app the address that it had last. If that is taken, it returns a note, and the app gets another. */
export async function regainAddress(
  session: Session,
  environment: OpenEnvironment,
  app: string,
): Promise<string[]> {
  const platform = requirePlatform(environment, `give ${app} its address back`);
  const { name } = environment.context;
  const grant = await lastGrant(session, platform, name, app);
  if (!grant) return [];
  const { addressPool, softServeIp, ingressIp } = platform.cluster.settings;
  const { serviceAddresses, nodeAddresses } = await readClusterFacts(session.kube);
  const granted = (await readableEnvironments(platform)).flatMap(({ addresses = [] }) =>
    addresses.map(({ address }) => address),
  );
  const taken = [softServeIp, ingressIp, ...granted, ...serviceAddresses.keys(), ...nodeAddresses.keys()];
  if (taken.includes(grant.address) || !new AddressPool(addressPool).has(grant.address))
    return [`${app} gets another address, because ${grant.address} is no longer free.`];
  const record = await readEnvironment(platform, name);
  await writeEnvironment(platform, { ...record, addresses: [...(record.addresses ?? []), grant] });
  return [];
}

async function lastGrant(
  session: Session,
  platform: Platform,
  environment: string,
  app: string,
): Promise<AddressGrant | undefined> {
  const view = platform.draft.repo;
  const repo = session.repo(view.name);
  for (const { id } of await repo.log({ from: view.files.head!, path: environmentRecordPath(environment) })) {
    const draft = new Draft({ ...view, files: repo.at(id) });
    const record = await findEnvironment({ ...platform, draft }, environment).catch(() => undefined);
    const grant = record?.addresses?.find((each) => each.app === app);
    if (grant) return grant;
  }
  return undefined;
}
