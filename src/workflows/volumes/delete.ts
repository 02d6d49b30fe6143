import { PcloudError } from '../../model/errors.ts';
import { isRemoteShare, planDiscard } from '../../plan/volumes/discard.ts';
import { findVolume, requireOwnerless, type Volume } from '../../plan/volumes/volume.ts';
import { carryOut, type Outcome } from '../carry-out.ts';
import type { Job } from '../job.ts';
import { openPlatform } from '../open-repos.ts';
import { openSession, type Session } from '../session.ts';
import { readVolumes } from './inventory.ts';
import { describeLoss } from './list.ts';

export async function deleteVolume(job: Job, name: string): Promise<Outcome<string>> {
  const session = await openSession(job);
  const shown = await deletable(session, name);
  const exactName = shown.object.metadata.name;
  if (!job.dryRun) {
    await job.confirm({
      question: `Delete the volume ${name} for good?`,
      preview: describeLoss([shown]),
      name,
    });
  }
  // An app may have taken it while the question was open.
  return carryOut(session, async () => ({
    plan: planDiscard([await deletable(session, exactName)]),
    result: exactName,
  }));
}

async function deletable(session: Session, name: string): Promise<Volume> {
  const volume = findVolume(await readVolumes(session, await openPlatform(session)), name);
  requireOwnerless(volume);
  const { object } = volume;
  if (isRemoteShare(object) || object.metadata.annotations?.['pv.kubernetes.io/provisioned-by'])
    return volume;
  throw new PcloudError(
    'refused',
    `the volume ${object.metadata.name} was made by hand, so no provisioner can delete its data`,
    `Delete the data where it is kept, then run \`kubectl delete pv ${object.metadata.name}\`.`,
  );
}
