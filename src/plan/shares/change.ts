import { PcloudError } from '../../model/errors.ts';
import type { EnvironmentRecord } from '../../model/records.ts';
import { sourceOfShare, type Share } from '../../model/shares.ts';
import { amountOf } from '../catalog/resources.ts';
import { environmentSecretPath } from '../environments/create.ts';
import { environmentFolder } from '../environments/records.ts';
import { writeEnvironment } from '../environments/unit.ts';
import type { Platform } from '../platform/state.ts';
import { unlistIn } from '../resource-lists.ts';
import { keptSecret } from '../secret-manifests.ts';
import { manifestsOf } from '../units.ts';
import { shareLogin, shareLoginFile } from './objects.ts';

/** Adds a share, or gives one that is there a new login or a larger size. */
export async function putShare(
  platform: Platform,
  record: EnvironmentRecord,
  share: Share,
  password?: string,
): Promise<void> {
  const { name, shares = [] } = record;
  const present = shares.find((candidate) => candidate.name === share.name);
  if (present) checkChangeable(name, present, share);
  const { username } = share;
  const login = username && password && keptSecret(shareLogin(name, share.name), { username, password });
  await writeEnvironment(
    platform,
    { ...record, shares: present ? shares.with(shares.indexOf(present), share) : [...shares, share] },
    login ? { [shareLoginFile(share.name)]: login } : {},
  );
}

export async function dropShare(platform: Platform, record: EnvironmentRecord, share: string): Promise<void> {
  const rest = (record.shares ?? []).filter(({ name }) => name !== share);
  await writeEnvironment(platform, { ...record, shares: rest.length > 0 ? rest : undefined });
  await platform.draft.remove(environmentSecretPath(record.name, shareLoginFile(share)));
  await unlistIn(platform.draft, manifestsOf(environmentFolder(record.name)), [shareLoginFile(share)]);
}

export function checkNoShrinking({ name, size }: Share, present: string | undefined): void {
  if (!size || !present || amountOf(size) >= amountOf(present)) return;
  throw new PcloudError(
    'refused',
    `the share ${name} has ${present}, and a volume cannot shrink to ${size}`,
    `Give it ${present} or more.`,
  );
}

/** Kubernetes lets nobody change where a PersistentVolume points, or whether it has a login. */
function checkChangeable(environment: string, present: Share, wanted: Share): void {
  checkNoShrinking(wanted, present.size);
  if (sourceOfShare(present) === sourceOfShare(wanted) && !present.username === !wanted.username) return;
  const login = present.smb ? ` as ${present.username ?? 'a guest'}` : '';
  throw new PcloudError(
    'already-exists',
    `the share "${present.name}" already exists, on ${sourceOfShare(present)}${login}`,
    `Choose another name, or run \`pcloud share remove ${present.name} --env ${environment}\` first.`,
  );
}
