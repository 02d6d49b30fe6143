import { createHash, randomUUID } from 'node:crypto';
import { directReader } from '../../health/reader.ts';
import { kinds } from '../../kube/kinds.ts';
import { refOf } from '../../kube/objects.ts';
import { claimKey } from '../../model/backup.ts';
import { PcloudError } from '../../model/errors.ts';
import { longhornNamespace, longhornVolumeRef } from '../../model/longhorn.ts';
import { appNames } from '../../plan/apps/record.ts';
import { awaitApps } from '../../plan/apps/waits.ts';
import { parseMoment, type VolumeBackup } from '../../plan/backup/volume-backups.ts';
import type { Plan } from '../../plan/plan.ts';
import { type VolumeRestore } from '../../plan/restore/volumes.ts';
import { pendingClaimOf, planAttach } from '../../plan/volumes/attach.ts';
import {
  claimNameOf,
  claimRef,
  isPlaceholder,
  volumeRef,
  type ClaimObject,
  type VolumeObject,
} from '../../plan/volumes/volume.ts';
import { runSteps } from '../../steps/run-steps.ts';
import type { Step } from '../../steps/step.ts';
import { openAppSession } from '../apps/open-apps.ts';
import { carryOut, type Outcome } from '../carry-out.ts';
import type { Job } from '../job.ts';
import { openAsOperator } from '../open-repos.ts';
import { awaitReservations, restoreVolume } from '../restore/volume-steps.ts';
import type { Session } from '../session.ts';
import { claimNames } from './attach.ts';
import { backupsOnTarget } from './backups.ts';
import { podsMounting } from './owners.ts';
import { planStartEmpty } from './start-empty.ts';

export interface VolumeRestoreWish {
  environment: string;
  /** An app, or else one claim, such as a share's. */
  name: string;
  at?: string;
  empty?: boolean;
}

export interface RestoredClaim {
  claim: string;
  /** Left out for an empty start. */
  time?: string;
  /** The volume that the claim had, which is kept. */
  displaced?: string;
}

/** Marks a Longhorn volume until its claim has it, so that a second run carries on with the same one. */
const unfinishedLabel = 'pcloud/restoring';

export async function restoreAppVolumes(
  job: Job,
  wish: VolumeRestoreWish,
): Promise<Outcome<RestoredClaim[]>> {
  const { environment: namespace, name } = wish;
  const at = wish.at === undefined ? undefined : parseMoment(wish.at);
  const session = await openAppSession(job, namespace);
  const environment = await openAsOperator(session, namespace);
  const isApp = (await appNames(environment.draft)).includes(name);
  const claims = isApp ? await claimNames(session, environment, name) : [name];
  if (claims.length === 0)
    throw new PcloudError(
      'refused',
      `${name} has no volume of its own`,
      'To restore a share, name its claim: share-NAME.',
    );
  const waits = isApp ? awaitApps(environment.context, [name]) : [];
  const keys = claims.map((claim) => claimKey({ namespace, name: claim }));
  const placeholders = (await session.kube.list<VolumeObject>(kinds.PersistentVolume)).filter(
    (volume) => isPlaceholder(volume) && keys.includes(claimNameOf(volume)!),
  );
  if (wish.empty) return startEmpty(session, name, placeholders, waits);

  const backups = await backupsOnTarget(session);
  // An app that a restore left stopped keeps the volumes that did come back.
  const due = placeholders.length > 0 && !at ? placeholders.map(({ spec }) => spec.claimRef!.name) : claims;
  const restores = await Promise.all(
    due.map((claim) => prepare(session, chooseBackup(backups, { namespace, name: claim }, at))),
  );
  const result = restores.map(({ claim, backup, displaced }) => ({
    claim: claim.name,
    time: backup.time,
    displaced,
  }));
  const preview = result.map(({ claim, time }) => `# Restore ${namespace}/${claim} as of ${time}\n`).join('');
  if (job.dryRun) return { result, changed: true, preview };
  await job.confirm({
    preview: preview.trimEnd(),
    question: `Restart ${name} on that data? What it has now is kept.`,
  });

  const copy = (restore: VolumeRestore): Step => ({
    title: `Restore ${restore.claim.name} as of ${restore.backup.time}`,
    run: (context) =>
      restoreVolume(session.observer, restore, context).then(() =>
        awaitReservations(session.observer, context),
      ),
  });
  await runSteps(restores.map(copy), job);
  await carryOut(session, async () => {
    const swaps = await Promise.all(restores.map((restore) => planSwap(session, restore)));
    const writes = [
      ...placeholders
        .filter(({ spec }) => due.includes(spec.claimRef!.name))
        .map((volume) => ({ delete: refOf(volume) })),
      ...restores.map((restore) => ({
        patch: longhornVolumeRef(restore.name),
        with: { metadata: { labels: { [unfinishedLabel]: null } } },
      })),
    ];
    return {
      plan: [...sideBySide(swaps), { type: 'cluster', title: 'Finish the restore', writes }, ...waits],
      result,
    };
  });
  const isKept = (volume?: string): boolean => !placeholders.some(({ metadata }) => metadata.name === volume);
  return {
    result: result.map((each) => ({
      ...each,
      displaced: isKept(each.displaced) ? each.displaced : undefined,
    })),
    changed: true,
  };
}

function chooseBackup(
  backups: Map<string, VolumeBackup[]>,
  claim: VolumeBackup['claim'],
  at?: Date,
): VolumeBackup {
  const all = backups.get(claimKey(claim)) ?? [];
  const chosen = all.find(({ time }) => !at || Date.parse(time) <= at.getTime());
  if (chosen) return chosen;
  throw new PcloudError(
    'not-found',
    all.length > 0
      ? `the earliest backup of ${claimKey(claim)} is from ${all.at(-1)!.time}`
      : `the backup target has no backup of ${claimKey(claim)}`,
    `Nothing was changed. \`pcloud volume backups --env ${claim.namespace}\` lists what there is.`,
  );
}

async function prepare(
  { kube }: Session,
  backup: VolumeBackup,
): Promise<VolumeRestore & { displaced?: string }> {
  const attempt = createHash('sha256').update(backup.url).digest('hex').slice(0, 32);
  const [[unfinished], present] = await Promise.all([
    kube.list(kinds.LonghornVolume, {
      namespace: longhornNamespace,
      labelSelector: `${unfinishedLabel}=${attempt}`,
    }),
    kube.get<ClaimObject>(claimRef(backup.claim)),
  ]);
  const name = unfinished?.metadata.name ?? `pvc-${randomUUID()}`;
  const reserved = unfinished && (await kube.get<VolumeObject>(volumeRef(name)));
  const { spec } = present ?? (reserved && pendingClaimOf(reserved)) ?? {};
  if (!spec) {
    const hint = 'Install the app, or resume its environment, and run the command again.';
    throw new PcloudError('not-found', `there is no claim ${claimKey(backup.claim)} to restore into`, hint);
  }
  const { accessModes, volumeMode, storageClassName: storageClass, resources, volumeName } = spec;
  const claim = { ...backup.claim, size: resources.requests.storage, accessModes, volumeMode, storageClass };
  return {
    name,
    backup,
    claim,
    labels: { [unfinishedLabel]: attempt },
    displaced: volumeName === name ? undefined : volumeName,
  };
}

async function planSwap({ kube }: Session, { name: volume, claim }: VolumeRestore): Promise<Plan> {
  const { namespace, name } = claim;
  const [object, present, pods] = await Promise.all([
    kube.get<VolumeObject>(volumeRef(volume)),
    kube.get<ClaimObject>(claimRef(claim)),
    podsMounting(directReader(kube), namespace, name),
  ]);
  return planAttach({ object: object! }, { namespace, name, present, pods: pods.map(refOf) });
}

/** Stage by stage, so that the app never runs on one old volume and one new. */
function sideBySide(plans: Plan[]): Plan {
  const length = Math.max(...plans.map((plan) => plan.length));
  return Array.from({ length }, (_, stage) =>
    plans.flatMap((plan) => plan[stage - length + plan.length] ?? []),
  );
}

function startEmpty(
  session: Session,
  name: string,
  placeholders: VolumeObject[],
  waits: Plan,
): Promise<Outcome<RestoredClaim[]>> {
  if (placeholders.length === 0) {
    throw new PcloudError(
      'refused',
      `${name} is not waiting for missing data`,
      '--empty is only for what a restore left stopped. `pcloud app remove --delete-data` deletes data.',
    );
  }
  const result = placeholders.map(({ spec }) => ({ claim: spec.claimRef!.name }));
  return carryOut(session, async () => ({
    plan: [
      ...sideBySide(await Promise.all(placeholders.map((volume) => planStartEmpty(session, volume)))),
      ...waits,
    ],
    result,
  }));
}
