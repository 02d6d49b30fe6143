import { prefetchApps } from '../../health/await-unit.ts';
import { hasUninstallHooks } from '../../helm/release-records.ts';
import { checkEnvironmentName } from '../../model/names.ts';
import { readEnvironment } from '../../plan/environments/records.ts';
import { planResume, planStop } from '../../plan/environments/suspend.ts';
import { carryOut, type Outcome } from '../carry-out.ts';
import { refuseIfShut } from '../fleet/running-guard.ts';
import type { Job } from '../job.ts';
import { openAsOperator } from '../open-repos.ts';
import { openSession } from '../session.ts';
import { checkClaimsOutliveApps } from './claim-guard.ts';

export async function suspendEnvironment(job: Job, name: string): Promise<Outcome<undefined>> {
  checkEnvironmentName(name);
  const session = await openSession(job);
  prefetchApps(session.observer, name);
  const [hasHooks] = await Promise.all([
    hasUninstallHooks(session.kube, name),
    checkClaimsOutliveApps(session.kube, name),
  ]);
  const stop = (uninstalling: true | undefined): Promise<Outcome<undefined>> =>
    carryOut(session, async () => {
      const { platform, draft } = await openAsOperator(session, name);
      const record = await readEnvironment(platform, name);
      const message =
        record.suspended && !uninstalling ? `Allow no pod in ${name}` : `Suspend the environment ${name}`;
      const plan = await planStop(platform, draft, { ...record, suspended: true, uninstalling }, message);
      return { plan, result: undefined };
    });
  // A quota of zero pods would keep an uninstall hook from ever running, so it follows in a commit of its own.
  if (!hasHooks) return stop(undefined);
  const first = await stop(true);
  if (job.dryRun || !job.wait) return first;
  return { ...(await stop(undefined)), changed: true };
}

export async function resumeEnvironment(job: Job, name: string): Promise<Outcome<undefined>> {
  refuseIfShut(job);
  checkEnvironmentName(name);
  const session = await openSession(job);
  prefetchApps(session.observer, name);
  return carryOut(session, async () => {
    const { platform, draft } = await openAsOperator(session, name);
    return {
      plan: await planResume(platform, draft, await readEnvironment(platform, name)),
      result: undefined,
    };
  });
}
