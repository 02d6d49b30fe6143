import { descendsFrom } from '../../git/history.ts';
import { PcloudError } from '../../model/errors.ts';
import { memberNames } from '../../plan/fleet/records.ts';
import type { StepContext } from '../../steps/step.ts';
import { filesIn, type OpenBackup } from '../backup/open-backup.ts';
import { Fleet } from '../fleet/fleet.ts';
import { Clusters } from '../keys/clusters.ts';
import type { Session } from '../session.ts';
import { commitsInUse, type ServerRefs } from './compare.ts';
import { pushLater } from './fill-server.ts';

/** The members ran on while git was away, and would follow an older backup back as soon as they could log in. */
export async function catchUpWithFleet(
  hub: Session,
  { backup, ahead, mayDrop }: { backup: OpenBackup; ahead: ServerRefs; mayDrop: boolean },
  context: StepContext,
): Promise<void> {
  const fleet = new Fleet(hub);
  // No Flux reads the members' records, so the newest that this machine has seen is the best there is.
  const cache = await hub.repo(fleet.repo).cached();
  const [commit, base = commit] = [cache.tip, (await filesIn(backup, fleet.repo)).head];
  if (commit && !ahead.has(fleet.repo) && (await descendsFrom(cache, commit, base!)))
    await pushLater(hub, new Map([[fleet.repo, { commit, cache }]]), context);

  const clusters = new Clusters(fleet);
  for (const name of await memberNames(await fleet.read())) {
    const unasked = (error: unknown): undefined => {
      if (!(error instanceof PcloudError) || context.signal.aborted) throw error;
      hub.job.note(`! ${name} could not be asked what it runs, and will follow the backup: ${error.message}`);
    };
    const member = await clusters.reachMember(name).catch(unasked);
    if (member) await pushLater(hub, await commitsInUse(member, backup, ahead, mayDrop), context);
  }
}
