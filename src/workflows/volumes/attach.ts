import { directReader } from '../../health/reader.ts';
import { kinds } from '../../kube/kinds.ts';
import { refOf } from '../../kube/objects.ts';
import { PcloudError } from '../../model/errors.ts';
import { checkName } from '../../model/names.ts';
import { readKeptData } from '../../plan/apps/kept-data.ts';
import { awaitApps } from '../../plan/apps/waits.ts';
import { readMounts } from '../../plan/volumes/app-mounts.ts';
import { findAttachable, pendingClaimOf, planAttach } from '../../plan/volumes/attach.ts';
import { isRemoteShare } from '../../plan/volumes/discard.ts';
import { requireOwnerless, type ClaimObject, type Volume } from '../../plan/volumes/volume.ts';
import { claimsOf } from '../apps/live-objects.ts';
import { openAppSession } from '../apps/open-apps.ts';
import { carryOut, type Outcome, type Planned } from '../carry-out.ts';
import type { Job } from '../job.ts';
import { openAsOperator, type OpenEnvironment } from '../open-repos.ts';
import type { Session } from '../session.ts';
import { readVolumes } from './inventory.ts';
import { podsMounting } from './owners.ts';

export interface AttachWish {
  volume: string;
  environment: string;
  app: string;
  /** Which of the app's claims, if it has several. */
  claim?: string;
  /** The environment that the volume comes from, if it is another. */
  fromEnvironment?: string;
}

export interface Attachment {
  volume: string;
  claim: string;
  /** The volume that the app had, which is kept. */
  displaced?: string;
}

export async function attachVolume(job: Job, wish: AttachWish): Promise<Outcome<Attachment>> {
  checkName('app', wish.app);
  const session = await openAppSession(job, wish.environment);
  const { volume, displaced } = (await planAttachment(session, wish)).result;
  if (displaced && !job.dryRun) {
    await job.confirm({
      question: `Restart ${wish.app} on the volume ${volume}? Its present volume ${displaced} is kept.`,
    });
  }
  // An app may have taken it while the question was open.
  return carryOut(session, () => planAttachment(session, { ...wish, volume }));
}

async function planAttachment(session: Session, wish: AttachWish): Promise<Planned<Attachment>> {
  const { environment: namespace, app } = wish;
  const environment = await openAsOperator(session, namespace);
  const volume = findAttachable(await readVolumes(session, environment.platform), wish.volume, namespace);
  const name = chooseClaim(await claimNames(session, environment, app), volume, wish);
  const present = await session.kube.get<ClaimObject>({ ...kinds.PersistentVolumeClaim, namespace, name });
  const result = { volume: volume.object.metadata.name, claim: name };
  const isThere = present?.spec.volumeName === result.volume;
  if (!isThere) checkMayMove(volume, wish);

  const pods = await podsMounting(directReader(session.kube), namespace, name);
  const bare = pods.find(({ metadata }) => !metadata.ownerReferences?.length);
  if (bare && !isThere) {
    throw new PcloudError(
      'refused',
      `the pod ${bare.metadata.name} uses the claim ${name}, and nothing would start it again`,
      'Delete that pod, then run the command again.',
    );
  }
  const target = { namespace, name, present, pods: pods.map(refOf) };
  const displaced = isThere ? undefined : present?.spec.volumeName;
  return {
    plan: [...planAttach(volume, target), ...awaitApps(environment.context, [app])],
    result: { ...result, displaced },
  };
}

export async function claimNames(
  { kube }: Session,
  { draft, context }: OpenEnvironment,
  name: string,
): Promise<string[]> {
  const mounts = await readMounts(draft, name);
  if (mounts) return mounts.claims;
  const kept = await readKeptData(draft, name);
  const live = await claimsOf(directReader(kube), { environment: context.name, name }, kept);
  const declared = (kept?.claims ?? []).map((claim) => (claim.perPod ? `${claim.name}-0` : claim.name));
  return [...new Set([...live.map(({ metadata }) => metadata.name), ...declared])];
}

/** `--claim data` is short for `APP--data`. Without the flag, the volume goes where it was before. */
function chooseClaim(names: string[], { object }: Volume, { app, claim }: AttachWish): string {
  const before = pendingClaimOf(object)?.metadata.name ?? object.spec.claimRef?.name ?? '';
  const wanted = claim ?? (names.length === 1 ? names[0]! : before);
  const chosen = [wanted, `${app}--${wanted.split('--').at(-1)}`].find((name) => names.includes(name));
  if (chosen) return chosen;
  if (names.length === 0) throw new PcloudError('refused', `${app} has no volume of its own`, 'Check --app.');
  throw new PcloudError(
    'invalid-input',
    claim ? `${app} has no claim "${claim}"` : `${app} has several volumes`,
    `Give --claim one of ${names.join(', ')}.`,
  );
}

function checkMayMove(volume: Volume, { environment, fromEnvironment = environment }: AttachWish): void {
  requireOwnerless(volume);
  const { name } = volume.object.metadata;
  if (isRemoteShare(volume.object)) {
    throw new PcloudError('refused', `${name} is a remote share`, 'Add it with `pcloud share add`.');
  }
  const home = volume.environment ?? environment;
  if (home === environment || home === fromEnvironment) return;
  throw new PcloudError(
    'refused',
    `the volume ${name} holds data of the environment "${home}"`,
    `To hand that data to "${environment}", add --from-env ${home}.`,
  );
}
