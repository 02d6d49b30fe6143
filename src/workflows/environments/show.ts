import { environmentRepo } from '../../model/names.ts';
import type { AddressGrant, EnvironmentSettings } from '../../model/records.ts';
import type { Share } from '../../model/shares.ts';
import { domainOf, readEnvironment } from '../../plan/environments/records.ts';
import { summarizeApps, type AppSummary } from '../apps/list.ts';
import { openAppSession } from '../apps/open-apps.ts';
import type { Job } from '../job.ts';
import { openPlatform } from '../open-repos.ts';
import { examinerOf } from '../status/health.ts';
import { usageOf, type Usage } from './quota.ts';
import { stateOf, type EnvironmentState } from './state.ts';

export interface EnvironmentDetails extends EnvironmentState, EnvironmentSettings {
  name: string;
  domain: string;
  suspended: boolean;
  repo: string;
  usage: Usage;
  apps: AppSummary[];
  addresses: AddressGrant[];
  shares: Share[];
}

export async function showEnvironment(job: Job, name: string): Promise<EnvironmentDetails> {
  const session = await openAppSession(job, name);
  const platform = await openPlatform(session);
  const record = await readEnvironment(platform, name);
  const { owner, quota, suspended = false, addresses = [], shares = [] } = record;
  const [state, usage, apps] = await Promise.all([
    stateOf(examinerOf(session.kube, name), record),
    usageOf(session.kube, name),
    record.deletion ? [] : summarizeApps(session, name),
  ]);
  const domain = domainOf(platform.cluster, record);
  const repo = session.repoUrl(environmentRepo(session.marker.repo, name));
  return { name, ...state, suspended, domain, owner, repo, quota, usage, apps, addresses, shares };
}
