import { messageOf, PcloudError } from '../../model/errors.ts';
import type { MemberRecord } from '../../model/fleet.ts';
import { checkName } from '../../model/names.ts';
import { environmentNames, readEnvironment } from '../../plan/environments/records.ts';
import { readMember, refuseIfLeaving } from '../../plan/fleet/records.ts';
import type { Outcome } from '../carry-out.ts';
import { resumeEnvironment, suspendEnvironment } from '../environments/suspend.ts';
import type { Job } from '../job.ts';
import { openFleet, type Fleet } from './fleet.ts';
import { memberJob } from './target.ts';

/** The result names the environments that this stops. One that was suspended by itself stays so after a resume. */
export async function suspendMember(job: Job, name: string): Promise<Outcome<string[]>> {
  const { fleet, record, target } = await openMember(job, name);
  refuseIfLeaving(record);
  const { active, present } = await environmentsIn(fleet, name);
  const earlier = record.suspension?.environments.filter((each) => present.includes(each)) ?? [];
  const environments = [...new Set([...earlier, ...active])];
  const stopped = active.length === 0 && (record.suspension?.stopped ?? false);
  // The names are saved first: afterwards nothing tells these from the ones that were suspended before.
  const outcomes = [
    await fleet.update(name, `Suspend ${name}`, { running: false, suspension: { environments, stopped } }),
    ...(await forEach(environments, (environment) => suspendEnvironment(target, environment))),
  ];
  if (job.wait && !job.dryRun) {
    const suspension = { environments, stopped: true };
    outcomes.push(await fleet.update(name, `Note that ${name} has stopped`, { suspension }));
  }
  return merged(outcomes, environments);
}

/** Also calls off a removal that has revoked nothing yet. */
export async function resumeMember(job: Job, name: string): Promise<Outcome<string[]>> {
  const { fleet, record, target } = await openMember(job, name);
  if (record.removal === 'revoking') refuseIfLeaving(record);
  const { present } = await environmentsIn(fleet, name);
  const environments = record.suspension?.environments.filter((each) => present.includes(each)) ?? [];
  const suspension = record.suspension && { environments, stopped: false };
  const running = { ...target, member: { ...target.member!, running: true } };
  const outcomes = [
    await fleet.update(name, `Resume ${name}`, { running: true, removal: undefined, suspension }),
    ...(await forEach(environments, (environment) => resumeEnvironment(running, environment))),
  ];
  if (!job.dryRun)
    outcomes.push(await fleet.update(name, `Note that ${name} runs`, { suspension: undefined }));
  return merged(outcomes, environments);
}

async function openMember(
  job: Job,
  name: string,
): Promise<{ fleet: Fleet; record: MemberRecord; target: Job }> {
  checkName('cluster', name);
  const fleet = await openFleet(job);
  const draft = await fleet.read();
  const record = await readMember(draft, name);
  return { fleet, record, target: await memberJob(job, fleet, draft, record) };
}

async function environmentsIn(fleet: Fleet, name: string): Promise<Record<'present' | 'active', string[]>> {
  const platform = await fleet.platformOf(name);
  if (!platform) return { present: [], active: [] };
  const all = await Promise.all(
    (await environmentNames(platform)).map((each) => readEnvironment(platform, each)),
  );
  const present = all.filter(({ deletion }) => !deletion);
  return {
    present: present.map((record) => record.name),
    active: present.filter(({ suspended }) => !suspended).map((record) => record.name),
  };
}

/** Side by side, and one that fails stops no other. */
async function forEach(
  environments: string[],
  change: (environment: string) => Promise<Outcome<unknown>>,
): Promise<Outcome<unknown>[]> {
  const results = await Promise.allSettled(environments.map(change));
  const failures = results.flatMap((result, index) =>
    result.status === 'rejected' ? [{ name: environments[index]!, error: result.reason as unknown }] : [],
  );
  const first = failures[0]?.error;
  if (!first) return results.flatMap((result) => (result.status === 'fulfilled' ? [result.value] : []));
  if (!(first instanceof PcloudError)) throw first as Error;
  const lines = failures.map(({ name, error }) => `${name}: ${messageOf(error)}`);
  throw new PcloudError(first.code, lines.join('\n'), first.hint);
}

function merged(outcomes: Outcome<unknown>[], result: string[]): Outcome<string[]> {
  const previews = outcomes.flatMap(({ preview }) => preview ?? []);
  return {
    result,
    changed: outcomes.some(({ changed }) => changed),
    preview: previews.length > 0 ? previews.join('') : undefined,
  };
}
