import { directReader } from '../../health/reader.ts';
import { judgeStopped } from '../../health/teardown.ts';
import { describeRef, kinds } from '../../kube/kinds.ts';
import { hasCode, PcloudError } from '../../model/errors.ts';
import { checkEnvironmentName, environmentRepo } from '../../model/names.ts';
import type { KubeObject } from '../../model/objects.ts';
import type { EnvironmentRecord } from '../../model/records.ts';
import { planNamespaceDeletion, planRecordRemoval, planUnitRemoval } from '../../plan/environments/delete.ts';
import { formerRecord } from '../../plan/environments/former.ts';
import { deleteCommand, findEnvironment, noSuchEnvironment } from '../../plan/environments/records.ts';
import { planStop } from '../../plan/environments/suspend.ts';
import { hasUnit, writeEnvironment } from '../../plan/environments/unit.ts';
import type { Plan } from '../../plan/plan.ts';
import type { Platform } from '../../plan/platform/state.ts';
import { planDiscard } from '../../plan/volumes/discard.ts';
import type { Volume } from '../../plan/volumes/volume.ts';
import { carryOut, type Outcome } from '../carry-out.ts';
import type { Job } from '../job.ts';
import { environmentDraft, fetchIfPresent, openPlatform } from '../open-repos.ts';
import { openSession, type Session } from '../session.ts';
import { isEnvironmentNamespace, readVolumeObjects } from '../volumes/inventory.ts';
import { describeLoss } from '../volumes/list.ts';
import { checkClaimsOutliveApps } from './claim-guard.ts';

type Deletion = NonNullable<EnvironmentRecord['deletion']>;
type Stage = (session: Session, platform: Platform, record: EnvironmentRecord) => Promise<Plan>;

/** Each stage looks before it acts, and the record says `deletion` until the last, so a second run finishes the job. */
export async function deleteEnvironment(
  job: Job,
  name: string,
  deletion: Deletion,
): Promise<Outcome<undefined>> {
  checkEnvironmentName(name);
  const session = await openSession(job);
  const subject = await checkAndConfirm(session, name, deletion);
  const stages: Stage[] = [
    stopApps,
    removeUnit,
    ...(deletion === 'delete-data' ? [deleteNamespace, deleteVolumes] : []),
    (_, platform, record) => planRecordRemoval(platform, record),
  ];
  const outcomes: Outcome<undefined>[] = [];
  for (const stage of job.wait ? stages : [stopApps]) {
    const planner = async (): Promise<{ plan: Plan; result: undefined }> => {
      const platform = await openPlatform(session);
      const present = await findEnvironment(platform, name);
      if (present && !present.deletion && outcomes.length > 0 && !job.dryRun) throw createdAgain(name);
      return {
        plan: await stage(session, platform, { ...(present ?? subject), deletion }),
        result: undefined,
      };
    };
    try {
      outcomes.push(await carryOut(session, planner));
    } catch (error) {
      throw asBlocked(error, name, deletion);
    }
  }
  return {
    result: undefined,
    changed: outcomes.some(({ changed }) => changed),
    preview: job.dryRun ? outcomes.map(({ preview }) => preview).join('') : undefined,
  };
}

/** Returns the environment's record, or what is known of one that has left git. */
async function checkAndConfirm(
  session: Session,
  name: string,
  deletion: Deletion,
): Promise<EnvironmentRecord> {
  const { job, kube } = session;
  const repo = environmentRepo(session.marker.repo, name);
  const [platform, files, namespace] = await Promise.all([
    openPlatform(session),
    fetchIfPresent(session, repo),
    ownNamespace(session, name),
  ]);
  const record = await findEnvironment(platform, name);
  if (!record && !namespace && files.head === undefined) throw await noSuchEnvironment(platform, name);

  if (deletion === 'delete-data') {
    const preview = describeLoss(await volumesOf(session, name));
    const question = `Delete the environment ${name}, its volumes and the repo ${repo} for good?`;
    if (job.dryRun) job.note(preview);
    else await job.confirm({ question, preview, name });
    return record ?? { name, shares: (await formerRecord(platform, name))?.shares };
  }
  if (!record) await checkNothingRuns(session, name);
  if (record?.deletion === 'delete-data' && (!namespace || namespace.metadata.deletionTimestamp)) {
    throw new PcloudError(
      'refused',
      `the deletion of the data of "${name}" has begun`,
      `Finish it with \`${deleteCommand(name, 'delete-data')}\`.`,
    );
  }
  if (record) await checkClaimsOutliveApps(kube, name);
  const question = `Delete the environment ${name}? Its apps stop and all access ends; its repo and volumes stay.`;
  if (record && !job.dryRun) await job.confirm({ question });
  return record ?? { name };
}

/** While the account still exists: without it Flux cannot uninstall, and the pods would run on. */
const stopApps: Stage = async (session, platform, record) => {
  const { name, deletion } = record;
  const message = `Start to delete the environment ${name}`;
  if (await hasUnit(platform, name)) {
    const repo = environmentRepo(session.marker.repo, name);
    const ownRepo = await environmentDraft(repo, await fetchIfPresent(session, repo), []);
    return planStop(platform, ownRepo, record, message);
  }
  if (deletion === 'delete-data' || (await findEnvironment(platform, name)))
    await writeEnvironment(platform, record);
  return platform.draft.commit(message);
};

const removeUnit: Stage = async (session, platform, record) => {
  const { head } = await fetchIfPresent(session, environmentRepo(session.marker.repo, record.name));
  return planUnitRemoval(platform, record, head !== undefined);
};

const deleteNamespace: Stage = async (session, _, record) =>
  planNamespaceDeletion(record, (await ownNamespace(session, record.name)) !== undefined);

const deleteVolumes: Stage = async (session, _, { name }) => planDiscard(await volumesOf(session, name));

/** A namespace that someone else has made under that name since is not touched, nor are its volumes. */
async function volumesOf(session: Session, name: string): Promise<Volume[]> {
  const namespace = await session.kube.get({ ...kinds.Namespace, name });
  if (namespace && !isEnvironmentNamespace(namespace)) return [];
  return (await readVolumeObjects(directReader(session.kube), name)).map((object) => ({
    object,
    environment: name,
  }));
}

async function ownNamespace({ kube }: Session, name: string): Promise<KubeObject | undefined> {
  const namespace = await kube.get({ ...kinds.Namespace, name });
  return namespace && isEnvironmentNamespace(namespace) ? namespace : undefined;
}

async function checkNothingRuns({ kube }: Session, name: string): Promise<void> {
  const verdict = await judgeStopped(directReader(kube), name, 'pods');
  if (verdict.state === 'ready') return;
  throw new PcloudError(
    'refused',
    `the environment "${name}" has left git, but ${describeRef(verdict.subject)} is still there`,
    `Run \`pcloud env create ${name}\`, which lets Flux stop its apps, then delete it.`,
  );
}

function createdAgain(name: string): PcloudError {
  return new PcloudError(
    'refused',
    `the environment "${name}" was brought back in the meantime`,
    'Run the command again to delete it.',
  );
}

function asBlocked(error: unknown, name: string, deletion: Deletion): unknown {
  if (!hasCode(error, 'unhealthy')) return error;
  return new PcloudError(
    error.code,
    `the environment "${name}" is Draining, with TeardownBlocked: ${error.message}`,
    `Clear that, then run \`${deleteCommand(name, deletion)}\` again.`,
  );
}
