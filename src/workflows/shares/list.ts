import { sourceOfShare } from '../../model/shares.ts';
import { appNames } from '../../plan/apps/record.ts';
import type { Draft } from '../../plan/draft.ts';
import { readEnvironment } from '../../plan/environments/records.ts';
import { readMounts } from '../../plan/volumes/app-mounts.ts';
import { openAppSession } from '../apps/open-apps.ts';
import type { Job } from '../job.ts';
import { openAsOperator } from '../open-repos.ts';

export interface ShareSummary {
  name: string;
  source: string;
  size?: string;
  username?: string;
  apps: string[];
}

export async function listShares(job: Job, environment: string): Promise<ShareSummary[]> {
  const { platform, draft } = await openAsOperator(await openAppSession(job, environment), environment);
  const { shares = [] } = await readEnvironment(platform, environment);
  const summaries = shares.map(async (share) => {
    const { name, size, username } = share;
    return { name, source: sourceOfShare(share), size, username, apps: await appsUsing(draft, name) };
  });
  return Promise.all(summaries);
}

export async function appsUsing(draft: Draft, share: string): Promise<string[]> {
  const names = await appNames(draft);
  const mounts = await Promise.all(names.map((name) => readMounts(draft, name)));
  return names.filter((_, index) => mounts[index]?.shares.includes(share));
}
