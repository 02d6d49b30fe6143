import { directReader } from '../../health/reader.ts';
import { kinds } from '../../kube/kinds.ts';
import { PcloudError } from '../../model/errors.ts';
import { checkName } from '../../model/names.ts';
import { shareClaim, shareLabel } from '../../model/shares.ts';
import type { Draft } from '../../plan/draft.ts';
import { readEnvironment } from '../../plan/environments/records.ts';
import { awaitEnvironmentUnit } from '../../plan/environments/unit.ts';
import type { Plan } from '../../plan/plan.ts';
import { dropShare } from '../../plan/shares/change.ts';
import { shareLoginRef } from '../../plan/shares/objects.ts';
import { isRemoteShare, planDiscard } from '../../plan/volumes/discard.ts';
import type { ClaimObject, Volume } from '../../plan/volumes/volume.ts';
import { openAppSession } from '../apps/open-apps.ts';
import { carryOut, type Outcome } from '../carry-out.ts';
import type { Job } from '../job.ts';
import { openAsOperator } from '../open-repos.ts';
import type { Session } from '../session.ts';
import { readVolumeObjects } from '../volumes/inventory.ts';
import { podsMounting } from '../volumes/owners.ts';
import { appsUsing } from './list.ts';

export interface ShareRemoval {
  environment: string;
  name: string;
  deleteData: boolean;
}

/** The result says where the share's data is now. */
export async function removeShare(
  job: Job,
  wish: ShareRemoval,
): Promise<Outcome<'remote' | 'kept' | 'deleted'>> {
  const { environment, name, deleteData } = wish;
  checkName('share', name);
  const session = await openAppSession(job, environment);
  return carryOut(session, async () => {
    const { platform, draft } = await openAsOperator(session, environment);
    const record = await readEnvironment(platform, environment);
    const share = record.shares?.find((candidate) => candidate.name === name);
    const volumes = await volumesOfShare(session, wish);
    if (!share && volumes.length === 0) {
      const hint = `\`pcloud share list --env ${environment}\` shows its shares.`;
      throw new PcloudError('not-found', `the environment ${environment} has no share "${name}"`, hint);
    }
    const isRemote = share ? !share.size : volumes.some(({ object }) => isRemoteShare(object));
    if (isRemote && deleteData) {
      throw new PcloudError(
        'refused',
        "pcloud never deletes a remote share's data",
        'Leave out --delete-data.',
      );
    }
    await checkUnused(session, draft, wish);
    await dropShare(platform, record, name);

    const login = { delete: shareLoginRef(environment, name) };
    const plan: Plan = [
      platform.draft.commit(`Remove the share ${name} of ${environment}`),
      awaitEnvironmentUnit(platform, environment),
      isRemote ? [{ type: 'cluster', title: 'Delete the login', writes: [login] }] : [],
      ...planDiscard(volumes.filter(({ object }) => deleteData || (isRemote && isRemoteShare(object)))),
    ];
    const question = `Remove the share ${name} and delete its data for good?`;
    return {
      plan,
      result: isRemote ? 'remote' : deleteData ? 'deleted' : 'kept',
      confirmation: deleteData ? { question, name } : undefined,
    };
  });
}

/** The volume that the share's claim is bound to. Once that claim is gone, only a remote one is known to be the share's. */
async function volumesOfShare({ kube }: Session, { environment, name }: ShareRemoval): Promise<Volume[]> {
  const ref = { ...kinds.PersistentVolumeClaim, namespace: environment, name: shareClaim(name) };
  const [named, objects] = await Promise.all([
    kube.get<ClaimObject>(ref),
    readVolumeObjects(directReader(kube), environment),
  ]);
  const claim = named?.metadata.labels?.[shareLabel] === name ? named : undefined;
  return objects
    .filter(
      ({ metadata }) => metadata.name === claim?.spec.volumeName || metadata.labels?.[shareLabel] === name,
    )
    .map((object) => ({ object, claim, environment }));
}

async function checkUnused(
  { kube }: Session,
  draft: Draft,
  { environment, name }: ShareRemoval,
): Promise<void> {
  const [apps, pods] = await Promise.all([
    appsUsing(draft, name),
    podsMounting(directReader(kube), environment, shareClaim(name)),
  ]);
  const running = pods.filter(({ metadata }) => !metadata.deletionTimestamp);
  const users = apps.length > 0 ? apps : running.map(({ metadata }) => `the pod ${metadata.name}`);
  if (users.length === 0) return;
  throw new PcloudError(
    'refused',
    `the share ${name} is in use by ${users.join(', ')}`,
    `Take it out first, with \`pcloud app set APP --env ${environment} --unset volumes.VOLUME.share\`.`,
  );
}
