import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { PcloudError } from '../../model/errors.ts';
import type { EnvironmentRecord } from '../../model/records.ts';
import { Draft } from '../draft.ts';
import { environmentRecordPath, findEnvironment } from '../environments/records.ts';
import { dnsTokens } from '../platform/certificates.ts';
import { componentsOf } from '../platform/components.ts';
import { dnsTokenPath } from '../platform/dns-token.ts';
import { caSecretPath } from '../platform/first-commit.ts';
import { chartPathOf, infrastructureFolder } from '../platform/infrastructure.ts';
import { readCluster, writeCluster, type Platform } from '../platform/state.ts';
import { writeRecord } from '../record-files.ts';
import { ageKeyFile, deployKeyFile } from '../secret-manifests.ts';
import { restoreFiles, type Reversal } from './restore-files.ts';

const keyFiles = [ageKeyFile, deployKeyFile, 'host-key.sops.yaml'];
const keyPaths = ['access.yaml', caSecretPath, ...Object.values(dnsTokens).map(dnsTokenPath)];
const shareLogin = /^environments\/[^/]+\/manifests\/share-[^/]+\.sops\.yaml$/;

/**
 * Puts the platform's files and records back. What is generated from them is then out of step with the keys,
 * grants and shares that stayed, so the caller must write it again. Returns notes on what stayed.
 */
export async function restorePlatform(platform: Platform, reversal: Reversal): Promise<string[]> {
  const { draft, cluster: present } = platform;
  const earlierRepo = new Draft({ ...draft.repo, files: reversal.files });
  const earlier = await readCluster(earlierRepo);
  // Volumes may be mounted through a component that came since.
  const added = componentsOf(present).filter(({ name, onDemand }) => onDemand && !(name in earlier.versions));
  const records = await Promise.all(
    environmentsIn(reversal.paths).map((name) => environmentAfterRollback(platform, earlierRepo, name)),
  );

  const stays = (path: string): boolean =>
    keyPaths.includes(path) ||
    keyFiles.includes(posix.basename(path)) ||
    shareLogin.test(path) ||
    added.some(
      (part) =>
        path === chartPathOf({ cluster: present }, part) ||
        `${path}/`.startsWith(`${infrastructureFolder(part.name)}/`),
    );
  const notes = await restoreFiles(draft, reversal, stays);

  const versions = Object.fromEntries(added.map(({ name }) => [name, present.versions[name]!]));
  await writeCluster(platform, {
    ...present,
    settings: earlier.settings,
    versions: { ...earlier.versions, ...versions },
  });
  for (const { record, note } of records) {
    if (record) await writeRecord(draft, environmentRecordPath(record.name), record, '');
    if (note) notes.push(note);
  }
  return notes;
}

function environmentsIn(paths: string[]): string[] {
  return [...new Set(paths.flatMap((path) => /^environments\/([^/]+)\//.exec(path)?.[1] ?? []))];
}

/** Addresses and shares belong to what runs in the environment now, which this rollback does not change. */
async function environmentAfterRollback(
  platform: Platform,
  earlierRepo: Draft,
  name: string,
): Promise<{ record?: EnvironmentRecord; note?: string }> {
  const earlier = await findEnvironment({ ...platform, draft: earlierRepo }, name);
  const present = await lastReadable(platform, name, earlier);
  if (!present && !earlier) return {};
  if (!earlier) throw notByRollback(`delete the environment ${name}`, `env delete ${name}`);
  if (!present) throw notByRollback(`bring back the environment ${name}`, `env create ${name}`);
  if (present.deletion) throw notByRollback(`interrupt the deletion of ${name}`, `env delete ${name}`);
  if (earlier.deletion) throw notByRollback(`start to delete ${name}`, `env delete ${name}`);
  if (Boolean(present.suspended) !== Boolean(earlier.suspended)) {
    const verb = present.suspended ? 'resume' : 'suspend';
    throw notByRollback(`${verb} the environment ${name}`, `env ${verb} ${name}`);
  }
  const { domain, owner, quota } = earlier;
  const sameShares = isDeepStrictEqual(present.shares, earlier.shares);
  return {
    record: { ...present, domain, owner, quota },
    note: sameShares ? undefined : `The shares of ${name} stay as they are.`,
  };
}

/** A record that a hand edit broke counts as the earlier one. */
function lastReadable(
  platform: Platform,
  name: string,
  earlier?: EnvironmentRecord,
): Promise<EnvironmentRecord | undefined> {
  return findEnvironment(platform, name).catch(() => earlier);
}

function notByRollback(effect: string, command: string): PcloudError {
  return new PcloudError(
    'refused',
    `this would ${effect}, which a rollback never does`,
    `Use \`pcloud ${command}\`, or give --to a later revision. Nothing was changed.`,
  );
}
