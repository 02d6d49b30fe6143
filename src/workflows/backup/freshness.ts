import { commitOf, type FluxObject } from '../../flux/objects.ts';
import type { Reader } from '../../health/reader.ts';
import { kinds } from '../../kube/kinds.ts';
import type { Kube } from '../../kube/kube.ts';
import type { BackupManifest } from '../../model/backup.ts';
import {
  backupTargetRef,
  longhornNamespace,
  targetProblem,
  type BackupTarget,
  type LonghornVolume,
} from '../../model/longhorn.ts';
import type { KubeObject } from '../../model/objects.ts';
import { heldClaimOf, missingDataLabel, type VolumeObject } from '../../plan/volumes/volume.ts';

export interface VolumeFreshness {
  namespace: string;
  claim: string;
  /** Undefined if it has never been backed up. */
  lastBackup?: string;
  /** A restore found no data for it, so whatever mounts it is stopped. */
  missing?: true;
}

export interface Freshness {
  /** The newest backup of the repos: a file from `pcloud backup`, or the git server's volume on the target. */
  repos?: { made: string; kind: 'file' | 'volume'; changedSince: string[] };
  target?: { url: string; available: boolean; problem?: string };
  volumes: VolumeFreshness[];
}

export type GitSource = FluxObject<
  { url: string; ref?: { branch?: string } },
  { artifact?: { revision: string; lastUpdateTime?: string } }
>;

const recordRef = { ...kinds.ConfigMap, namespace: 'kube-system', name: 'pcloud-backup' };
const shortId = 12;

/** Leaves in the cluster what `readFreshness` needs to know of a backup file. */
export async function recordBackup(kube: Kube, { made, cluster, repos }: BackupManifest): Promise<void> {
  const { apiVersion, kind, ...metadata } = recordRef;
  const heads = repos.map(({ name, refs }) => [
    name,
    refs[`refs/heads/${cluster.branch}`]?.slice(0, shortId),
  ]);
  await kube.apply({
    apiVersion,
    kind,
    metadata,
    data: { made, heads: JSON.stringify(Object.fromEntries(heads)) },
  });
}

/** Reads only the cluster, so it answers while git is down. It needs an operator's rights. */
export async function readFreshness(reader: Reader): Promise<Freshness> {
  const [record, sources, target, longhornVolumes, claimed] = await Promise.all([
    reader.get<KubeObject & { data: { made: string; heads: string } }>(recordRef),
    reader.list<GitSource>(kinds.GitRepository),
    reader.get<BackupTarget>(backupTargetRef),
    reader.list<LonghornVolume>(kinds.LonghornVolume, longhornNamespace),
    reader.list<VolumeObject>(kinds.PersistentVolume, undefined, missingDataLabel),
  ]);
  const volumes = [...longhornVolumes.flatMap(backedUp), ...claimed.flatMap(missing)].sort((a, b) =>
    `${a.namespace} ${a.claim}`.localeCompare(`${b.namespace} ${b.claim}`),
  );
  const url = target?.spec.backupTargetURL;
  const gitVolume = volumes.find(({ namespace }) => namespace === 'soft-serve')?.lastBackup;
  const changed = (isNewer: (source: GitSource, repo: string) => boolean): string[] => {
    const repos = sources.flatMap((source) => {
      const repo = repoOf(source);
      return repo && source.status?.artifact && isNewer(source, repo) ? [repo] : [];
    });
    return [...new Set(repos)].sort();
  };

  const fetchedAfter = (source: GitSource, time: string): boolean =>
    Date.parse(source.status!.artifact!.lastUpdateTime ?? '') > Date.parse(time);
  let repos: Freshness['repos'];
  if (gitVolume && !(record && Date.parse(record.data.made) > Date.parse(gitVolume))) {
    repos = {
      made: gitVolume,
      kind: 'volume',
      changedSince: changed((each) => fetchedAfter(each, gitVolume)),
    };
  } else if (record) {
    const { made } = record.data;
    const heads = JSON.parse(record.data.heads) as Record<string, string | undefined>;
    // A source that differs and has not fetched since is behind the backup, not ahead of it.
    const isNewer = (source: GitSource, repo: string): boolean =>
      commitOf(source.status!.artifact!.revision).slice(0, shortId) !== heads[repo] &&
      fetchedAfter(source, new Date(Date.parse(made) - 1000).toISOString());
    repos = { made, kind: 'file', changedSince: changed(isNewer) };
  }
  return {
    repos,
    target: url
      ? { url, available: target.status?.available ?? false, problem: targetProblem(target) }
      : undefined,
    volumes,
  };
}

/** The repo on pcloud's git server that a source follows, if it follows one. */
export function repoOf({ spec }: GitSource): string | undefined {
  return /^ssh:\/\/git@(?:soft-serve\.soft-serve\.[^/]+|[\d.]+)\/(.+)$/.exec(spec.url)?.[1];
}

function backedUp({ status }: LonghornVolume): VolumeFreshness[] {
  const { namespace, pvcName: claim, pvStatus } = status?.kubernetesStatus ?? {};
  if (!namespace || !claim || pvStatus !== 'Bound') return [];
  return [{ namespace, claim, lastBackup: status?.lastBackupAt || undefined }];
}

function missing(volume: VolumeObject): VolumeFreshness[] {
  const claim = heldClaimOf(volume);
  return claim ? [{ namespace: claim.namespace, claim: claim.name, missing: true }] : [];
}
