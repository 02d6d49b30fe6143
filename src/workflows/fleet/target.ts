import { isDeepStrictEqual } from 'node:util';
import { PcloudError } from '../../model/errors.ts';
import type { MemberRecord } from '../../model/fleet.ts';
import { checkName } from '../../model/names.ts';
import type { ClusterRecord } from '../../model/records.ts';
import type { Draft } from '../../plan/draft.ts';
import { credentialPath, findMember, noSuchMember } from '../../plan/fleet/records.ts';
import type { Job } from '../job.ts';
import { openPlatform } from '../open-repos.ts';
import { openFleet, type Fleet } from './fleet.ts';
import { writeKubeconfig } from './local-records.ts';

/** Runs `work` on the cluster of that name: a member of the job's fleet, or its first cluster. */
export async function onCluster<Result>(
  job: Job,
  name: string,
  work: (job: Job) => Promise<Result>,
  { changes = false } = {},
): Promise<Result> {
  checkName('cluster', name);
  const fleet = await openFleet(job);
  const draft = await fleet.read();
  const record = await findMember(draft, name);
  if (!record) {
    if ((await openPlatform(fleet.hub)).cluster.name === name) return work(job);
    throw await noSuchMember(draft, name);
  }
  const result = await work(await memberJob(job, fleet, draft, record));
  if (changes && !job.dryRun) await followPlatform(fleet, record);
  return result;
}

/** The job, aimed at a member by the credential in git. */
export async function memberJob(job: Job, fleet: Fleet, draft: Draft, record: MemberRecord): Promise<Job> {
  const { name, id, running, removal, setUp } = record;
  const credential = await draft.readSecret(credentialPath(name));
  if (!credential) {
    throw new PcloudError(
      'not-found',
      `the member ${name} is not set up: it is ${setUp.state}`,
      `See \`pcloud cluster status ${name}\`, then run \`pcloud cluster add\` again.`,
    );
  }
  return {
    ...job,
    kubeconfig: await writeKubeconfig(fleet, name, credential.stringData),
    context: name,
    member: { name, id, hub: fleet.hub, running: running && !removal },
  };
}

/** What a member's record repeats of its `cluster.yaml`, so that a list reads one repo. */
export function recordedFacts({ versions, settings }: ClusterRecord): Partial<MemberRecord> {
  return { versions, ingressAddress: settings.ingressIp };
}

async function followPlatform(fleet: Fleet, record: MemberRecord): Promise<void> {
  const platform = await fleet.platformOf(record.name);
  const facts = platform && recordedFacts(platform.cluster);
  if (!facts || isDeepStrictEqual({ ...record, ...facts }, record)) return;
  await fleet.update(record.name, `Follow the versions and the address of ${record.name}`, facts);
}
