import { claimKey } from '../../model/backup.ts';
import { PcloudError } from '../../model/errors.ts';
import type { KubernetesStatus, LonghornBackup } from '../../model/longhorn.ts';
import { clusterLabel, type ClusterLabel } from './schedule.ts';

/** One finished backup of the volume that a claim had. */
export interface VolumeBackup {
  name: string;
  url: string;
  volume: string;
  bytes: number;
  /** Of the snapshot, which is the moment that the data is from. */
  time: string;
  claim: { namespace: string; name: string };
  accessMode: string;
  /** Missing from a backup that was made by hand in Longhorn. */
  cluster?: ClusterLabel;
}

/** Newest first. */
export function volumeBackupsOf(backups: LonghornBackup[]): VolumeBackup[] {
  const usable = backups.flatMap(({ metadata, status }): VolumeBackup[] => {
    const { state, url, volumeName: volume, volumeSize, snapshotCreatedAt: time } = status ?? {};
    const labels = status?.labels ?? {};
    if (state !== 'Completed' || !url || !volume || !time || metadata.deletionTimestamp) return [];
    const { namespace, pvcName, pvStatus } = JSON.parse(labels.KubernetesStatus ?? '{}') as KubernetesStatus;
    // A volume that was replaced goes on being backed up, under the name of the claim that it last had.
    if (!namespace || !pvcName || pvStatus !== 'Bound') return [];
    const cluster = labels[clusterLabel];
    return [
      {
        name: metadata.name,
        url,
        volume,
        bytes: Number(volumeSize),
        time,
        claim: { namespace, name: pvcName },
        accessMode: labels['longhorn.io/volume-access-mode'] ?? 'rwo',
        cluster: cluster ? (JSON.parse(cluster) as ClusterLabel) : undefined,
      },
    ];
  });
  return usable.sort((a, b) => Date.parse(b.time) - Date.parse(a.time));
}

/** By ENVIRONMENT/CLAIM, newest first. Clusters may share a target, and have claims of the same name. */
export function backupsByClaim(
  backups: VolumeBackup[],
  clusterId: string,
  at?: Date,
): Map<string, VolumeBackup[]> {
  const byClaim = new Map<string, VolumeBackup[]>();
  for (const backup of backups) {
    if (backup.cluster?.id !== clusterId || (at && Date.parse(backup.time) > at.getTime())) continue;
    const key = claimKey(backup.claim);
    byClaim.set(key, [...(byClaim.get(key) ?? []), backup]);
  }
  return byClaim;
}

/** A date alone means the end of that day. Without a zone, it is this machine's. */
export function parseMoment(text: string): Date {
  const match = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d)?(Z|[+-]\d\d:\d\d)?)?$/.exec(text);
  const [, day, minute = '23:59', second = ':59', zone = ''] = match ?? [];
  const moment = new Date(`${day}T${minute}${second}${zone}`);
  // Date would take 30 February for a day in March.
  if (!Number.isNaN(moment.getTime()) && new Date(`${day}T00:00Z`).toISOString().startsWith(day!))
    return moment;
  throw new PcloudError(
    'invalid-input',
    `${JSON.stringify(text)} is not a time`,
    'Give a date, or a date and a time, such as 2026-03-14, "2026-03-14 09:30" or 2026-03-14T09:30:00Z.',
  );
}
