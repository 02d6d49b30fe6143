import pMap from 'p-map';
import { awaitRestored } from '../../health/await-backups.ts';
import { awaitGone } from '../../health/await-gone.ts';
import type { Observer } from '../../health/observer.ts';
import type { Reader } from '../../health/reader.ts';
import { ready, waiting, type Verdict } from '../../health/verdict.ts';
import { waitUntilReady } from '../../health/wait.ts';
import { kinds } from '../../kube/kinds.ts';
import { refOf, type LiveObject } from '../../kube/objects.ts';
import { claimKey, type BackedUpClaim } from '../../model/backup.ts';
import { hasCode } from '../../model/errors.ts';
import { longhornVolumeRef, type LonghornVolume } from '../../model/longhorn.ts';
import { isPlatformNamespace } from '../../model/names.ts';
import type { VolumeBackup } from '../../plan/backup/volume-backups.ts';
import {
  longhornVolumeFor,
  persistentVolumeFor,
  placeholderFor,
  restoredBytes,
  restoredName,
  type VolumeRestore,
} from '../../plan/restore/volumes.ts';
import {
  claimNameOf,
  isPlaceholder,
  volumeRef,
  type ClaimObject,
  type VolumeObject,
} from '../../plan/volumes/volume.ts';
import type { StepContext } from '../../steps/step.ts';
import { restoreIdOf } from './record.ts';

/** Longhorn queues what a node cannot restore at once. */
const concurrency = 16;

/** Copies a backup into a Longhorn volume. Its PersistentVolume comes last, so nothing can mount it half filled. */
export async function restoreVolume(
  observer: Observer,
  restore: VolumeRestore,
  context: StepContext,
): Promise<void> {
  const { name } = restore;
  const { effect } = context;
  const kube = observer.kube.withSignal(context.signal);
  const ref = longhornVolumeRef(name);
  if (await kube.get(volumeRef(name))) return;
  let volume = await kube.get<LonghornVolume>(ref);
  // No PersistentVolume has ever led to it, so it holds nothing but an earlier attempt.
  if (
    volume?.spec.fromBackup &&
    (volume.metadata.deletionTimestamp ||
      volume.status?.robustness === 'faulted' ||
      volume.spec.fromBackup !== restore.backup.url)
  ) {
    await effect('delete an earlier attempt at a volume', () => kube.delete(ref));
    await awaitGone(observer, ref, context);
    volume = undefined;
  }
  volume ??= await effect('start to restore a volume', () =>
    kube.create<LonghornVolume>(longhornVolumeFor(restore)),
  );
  if (volume.spec.fromBackup) {
    await awaitRestored(observer, name, context).catch(async (error: unknown) => {
      // It would take up room, and stand in the way of `upgrade` and `destroy`.
      if (hasCode(error, 'unhealthy')) await effect('delete a failed volume', () => kube.delete(ref));
      throw error;
    });
  }
  const size = restoredBytes(restore);
  if (Number(volume.spec.size) < size)
    await effect('grow a volume', () => kube.patch(ref, { spec: { size: String(size) } }));
  await effect('reserve a volume for its claim', () => kube.apply(persistentVolumeFor(restore)));
}

export interface ClaimsWish {
  claims: BackedUpClaim[];
  /** By ENVIRONMENT/CLAIM, newest first. */
  backups: Map<string, VolumeBackup[]>;
  replicas: number;
  startEmpty: boolean;
  note: (text: string) => void;
}

/** Leaves each claim a volume that is reserved for it: its data, or else a placeholder. Flux must not run yet. */
export async function provideVolumes(
  observer: Observer,
  wish: ClaimsWish,
  context: StepContext,
): Promise<void> {
  const { claims, backups, replicas, startEmpty, note } = wish;
  const { signal, effect } = context;
  const kube = observer.kube.withSignal(signal);
  const [restoreId, volumes, liveClaims] = await Promise.all([
    restoreIdOf(kube),
    kube.list<VolumeObject>(kinds.PersistentVolume),
    kube.list<ClaimObject>(kinds.PersistentVolumeClaim),
  ]);
  const bound = new Set(
    liveClaims.filter(({ spec }) => spec.volumeName).map(({ metadata }) => claimKey(metadata)),
  );

  async function provide(claim: BackedUpClaim): Promise<void> {
    const key = claimKey(claim);
    const reserved = volumes.filter((volume) => claimNameOf(volume) === key && !volume.spec.claimRef?.uid);
    if (bound.has(key) || reserved.some((volume) => !isPlaceholder(volume))) return;
    const [backup] = backups.get(key) ?? [];
    // The platform's own hold metrics and logs, which are no reason to keep it down.
    const mayStartEmpty = startEmpty || isPlatformNamespace(claim.namespace);
    // First, so that two volumes are never reserved for one claim.
    for (const placeholder of backup || mayStartEmpty ? reserved : [])
      await effect('delete a placeholder', () => kube.delete(refOf(placeholder)));
    if (backup) {
      const name = restoredName(restoreId, claim);
      try {
        await restoreVolume(observer, { name, backup, claim, replicas }, context);
        return note(`${key}: restored as of ${backup.time}`);
      } catch (error) {
        if (!hasCode(error, 'unhealthy')) throw error;
        note(`${key}: its backup of ${backup.time} could not be restored. ${error.message}`);
      }
    } else if (mayStartEmpty) {
      return note(`${key}: no backup was found, so it starts empty`);
    }
    for (const placeholder of backup ? reserved : []) await awaitGone(observer, refOf(placeholder), context);
    await effect('hold a claim back', () => kube.apply(placeholderFor(claim)));
  }
  await pMap(claims, provide, { concurrency, signal });
  await awaitReservations(observer, context);
}

/** Until the controller that binds claims has seen every volume. It would provision for a claim that came first. */
export function awaitReservations(observer: Observer, context: StepContext): Promise<void> {
  const judge = async (reader: Reader): Promise<Verdict> => {
    const volumes = await reader.list<LiveObject<object, { phase?: string }>>(kinds.PersistentVolume);
    const unseen = volumes.find(({ status }) => (status?.phase ?? 'Pending') === 'Pending');
    return unseen ? waiting(refOf(unseen), 'Kubernetes has not taken it up yet') : ready;
  };
  return waitUntilReady(observer, judge, context);
}
