import { messageOf } from '../../model/errors.ts';
import type { MemberRecord } from '../../model/fleet.ts';
import { checkName } from '../../model/names.ts';
import type { Draft } from '../../plan/draft.ts';
import { environmentNames } from '../../plan/environments/records.ts';
import { memberState, type MemberState } from '../../plan/fleet/member-state.ts';
import { memberNames, readMember } from '../../plan/fleet/records.ts';
import type { Job } from '../job.ts';
import { openFleet, type Fleet } from './fleet.ts';
import { lookAt } from './sighting.ts';
import { memberJob } from './target.ts';

const patienceMs = { list: 1_500, status: 10_000 };

type Recorded = Pick<MemberRecord, 'kind' | 'owner' | 'running' | 'apiUrl' | 'ingressAddress' | 'versions'>;

export interface MemberSummary extends MemberState, Partial<Recorded> {
  name: string;
  setUp?: MemberRecord['setUp']['state'];
  lastError?: string;
}

export interface MemberDetails extends MemberSummary {
  repoUrl: string;
  environments: string[];
  /** A file for kubectl, on this machine. */
  kubeconfig?: string;
}

export async function listMembers(job: Job, owner?: string): Promise<MemberSummary[]> {
  const fleet = await openFleet(job);
  const draft = await fleet.read();
  // A member that would need a password counts as unreachable. The copy of `defer` keeps prompts off its logins.
  const silent: Job = { ...job, ask: undefined, defer: (cleanUp) => job.defer(cleanUp) };
  const summarize = async (name: string): Promise<MemberSummary[]> => {
    try {
      const record = await readMember(draft, name);
      if (owner !== undefined && record.owner !== owner) return [];
      const environments = record.removal && (await environmentsOf(fleet, name));
      const target = await targetIfReady(silent, fleet, draft, record);
      return [await summaryOf(record, target, patienceMs.list, environments)];
    } catch (error) {
      // One broken record must not hide the other members.
      job.signal.throwIfAborted();
      return [{ name, phase: 'Unavailable', reason: messageOf(error), conditions: [] }];
    }
  };
  return (await Promise.all((await memberNames(draft)).map(summarize))).flat();
}

export async function showMember(job: Job, name: string): Promise<MemberDetails> {
  checkName('cluster', name);
  const fleet = await openFleet(job);
  const draft = await fleet.read();
  const record = await readMember(draft, name);
  const [target, environments] = await Promise.all([
    targetIfReady(job, fleet, draft, record),
    environmentsOf(fleet, name),
  ]);
  return {
    ...(await summaryOf(record, target, patienceMs.status, environments)),
    repoUrl: fleet.hub.repoUrl(fleet.repoOf(name)),
    environments,
    kubeconfig: target?.kubeconfig,
  };
}

export async function environmentsOf(fleet: Fleet, name: string): Promise<string[]> {
  const platform = await fleet.platformOf(name);
  return platform ? environmentNames(platform) : [];
}

async function targetIfReady(
  job: Job,
  fleet: Fleet,
  draft: Draft,
  record: MemberRecord,
): Promise<Job | undefined> {
  return record.setUp.state === 'ready' ? memberJob(job, fleet, draft, record) : undefined;
}

async function summaryOf(
  record: MemberRecord,
  target: Job | undefined,
  patience: number,
  environments?: string[],
): Promise<MemberSummary> {
  const { name, kind, owner, running, setUp, apiUrl, ingressAddress, versions } = record;
  const seen = target && (await lookAt(target, patience));
  return {
    name,
    ...memberState(record, seen, environments),
    setUp: setUp.state,
    lastError: setUp.lastError,
    kind,
    owner,
    running,
    apiUrl,
    ingressAddress,
    versions: seen?.kubernetes ? { kubernetes: seen.kubernetes, ...versions } : versions,
  };
}
