import pMap from 'p-map';
import { saveBundle } from '../../git/bundle.ts';
import { kinds } from '../../kube/kinds.ts';
import type { Kube } from '../../kube/kube.ts';
import { claimKey, type BackedUpClaim, type BackedUpRepo, type BackupManifest } from '../../model/backup.ts';
import { hasCode } from '../../model/errors.ts';
import { isRemoteShare } from '../../plan/volumes/discard.ts';
import type { ClaimObject, VolumeObject } from '../../plan/volumes/volume.ts';
import { listCollaborators, listRepos, listUsers, serverConcurrency } from '../../soft-serve/roster.ts';
import type { SshConnection } from '../../ssh/connection.ts';
import type { StepContext } from '../../steps/step.ts';
import { bundleIn } from './archive.ts';

/** Saves a bundle of every repo of a git server in `folder`. The connection must be an admin's. */
export async function collectServer(
  connection: SshConnection,
  { repo: platformRepo, branch }: { repo: string; branch: string },
  folder: string,
  { signal, onStatus }: StepContext,
): Promise<Pick<BackupManifest, 'repos' | 'users'>> {
  const save = async (name: string): Promise<BackedUpRepo> => ({
    name,
    ...(await saveBundle({ connection, name, branch }, bundleIn(folder, name))),
    collaborators: await listCollaborators(connection, name),
  });
  // First, so that an environment that is created meanwhile is never listed without its repo.
  const platform = await save(platformRepo);
  const names = (await listRepos(connection)).filter((name) => name !== platformRepo);
  const others = await pMap(
    names,
    (name, index) => {
      if (index % 50 === 49) onStatus(`${index + 1} of ${names.length + 1} repos`);
      return save(name).catch(async (error: unknown) => {
        if (hasCode(error, 'not-found') && !(await listRepos(connection)).includes(name)) return [];
        throw error;
      });
    },
    { concurrency: serverConcurrency, signal },
  );
  return { repos: [platform, ...others.flat()], users: await listUsers(connection) };
}

/** Those whose data is on the cluster's own storage, and those for which a restored volume is still waiting. */
export async function collectClaims(kube: Kube): Promise<BackedUpClaim[]> {
  const [claims, volumes] = await Promise.all([
    kube.list<ClaimObject>(kinds.PersistentVolumeClaim),
    kube.list<VolumeObject>(kinds.PersistentVolume),
  ]);
  const own = new Set(
    volumes.filter((volume) => !isRemoteShare(volume)).map(({ metadata }) => metadata.name),
  );
  const bound = claims
    .filter(({ spec, metadata }) => own.has(spec.volumeName ?? '') && !isScratch(metadata))
    .map(({ metadata, spec }) => ({
      namespace: metadata.namespace!,
      name: metadata.name,
      volume: spec.volumeName,
      size: spec.resources.requests.storage,
      accessModes: spec.accessModes,
      volumeMode: spec.volumeMode,
      storageClass: spec.storageClassName,
    }));
  const taken = new Set(bound.map(claimKey));
  const awaited = volumes.flatMap(({ metadata, spec: { claimRef, capacity, ...spec } }): BackedUpClaim[] => {
    if (!own.has(metadata.name) || !claimRef || claimRef.uid || taken.has(claimKey(claimRef))) return [];
    const { accessModes, volumeMode, storageClassName: storageClass } = spec;
    const { namespace, name } = claimRef;
    return [
      {
        namespace,
        name,
        volume: metadata.name,
        size: capacity.storage,
        accessModes,
        volumeMode,
        storageClass,
      },
    ];
  });
  return [...bound, ...awaited];
}

/** An ephemeral volume's claim belongs to its pod, and goes with it. */
function isScratch({ ownerReferences = [] }: ClaimObject['metadata']): boolean {
  return ownerReferences.some(({ kind }) => kind === 'Pod');
}
