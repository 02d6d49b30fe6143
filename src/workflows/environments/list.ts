import { unitPhase } from '../../health/unit-phase.ts';
import { environmentRoot, environmentUnit } from '../../model/flux-objects.ts';
import type { Phase } from '../../model/objects.ts';
import { domainOf, environmentNames, readableEnvironments } from '../../plan/environments/records.ts';
import type { Job } from '../job.ts';
import { openPlatform } from '../open-repos.ts';
import { openSession } from '../session.ts';

export interface EnvironmentSummary {
  name: string;
  phase: Phase;
  reason?: string;
  domain?: string;
}

export async function listEnvironments(job: Job): Promise<EnvironmentSummary[]> {
  const session = await openSession(job);
  const platform = await openPlatform(session);
  const records = await readableEnvironments(platform);
  const summaries = (await environmentNames(platform)).map(async (name): Promise<EnvironmentSummary> => {
    const record = records.find((candidate) => candidate.name === name);
    if (!record) return { name, phase: 'Unavailable', reason: 'its environment.yaml cannot be read' };
    const unit = await unitPhase(session.observer, environmentUnit(name));
    const state = unit.phase === 'Ready' ? await unitPhase(session.observer, environmentRoot(name)) : unit;
    return { name, ...state, domain: domainOf(platform.cluster, record) };
  });
  return Promise.all(summaries);
}
