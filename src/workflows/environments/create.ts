import { kinds } from '../../kube/kinds.ts';
import { PcloudError } from '../../model/errors.ts';
import { environmentUnit } from '../../model/flux-objects.ts';
import { checkEnvironmentName, environmentRepo } from '../../model/names.ts';
import type { KubeObject } from '../../model/objects.ts';
import type { EnvironmentSettings } from '../../model/records.ts';
import { Draft } from '../../plan/draft.ts';
import { planEnvironmentCreation, type EnvironmentKeys } from '../../plan/environments/create.ts';
import { formerRecord } from '../../plan/environments/former.ts';
import { domainOf, environmentRecordPath, readEnvironment } from '../../plan/environments/records.ts';
import type { Platform } from '../../plan/platform/state.ts';
import { generateAgeKey } from '../../secrets/age.ts';
import { generateSshKey } from '../../ssh/keys.ts';
import { needsOperator } from '../access/colleague.ts';
import { checkNoRouteClash } from '../access/route-clash.ts';
import { carryOut, type Outcome } from '../carry-out.ts';
import { refuseIfShut } from '../fleet/running-guard.ts';
import type { Job } from '../job.ts';
import { environmentDraft, fetchIfPresent, openPlatform } from '../open-repos.ts';
import { openSession, type Session } from '../session.ts';

export async function createEnvironment(
  job: Job,
  name: string,
  settings: EnvironmentSettings,
): Promise<Outcome<{ domain: string; repoUrl: string; hasApps: boolean }>> {
  checkEnvironmentName(name);
  const session = await openSession(job);
  session.connection.warmUp();
  const [keys] = await Promise.all([generateEnvironmentKeys(name), checkNamespaceIsFree(session, name)]);
  const repo = environmentRepo(session.marker.repo, name);
  const outcome = await carryOut(session, async () => {
    const [platform, files] = await Promise.all([openPlatform(session), fetchIfPresent(session, repo)]);
    const wanted = { name, ...(await inheritedSettings(session, platform, name)), ...settings };
    const plan = await planEnvironmentCreation(
      platform,
      await environmentDraft(repo, files, []),
      wanted,
      keys,
    );
    const hasApps = (await files.folders('apps')).length > 0;
    const domain = domainOf(platform.cluster, await readEnvironment(platform, name));
    return { plan, result: { domain, repoUrl: session.repoUrl(repo), hasApps } };
  });
  if (!outcome.result.hasApps || job.dryRun) return outcome;
  const revival = await (await import('./revive.ts')).reviveApps(session, name);
  return { ...outcome, changed: outcome.changed || revival.changed };
}

/** What an environment that exists took over when it was brought back, and a second run so wishes for too. */
async function inheritedSettings(
  session: Session,
  platform: Platform,
  name: string,
): Promise<EnvironmentSettings> {
  const view = platform.draft.repo;
  const path = environmentRecordPath(name);
  if (!(await platform.draft.exists(path))) return {};
  const repo = session.repo(view.name);
  for (const { id } of await repo.log({ from: view.files.head!, path })) {
    const draft = new Draft({ ...view, files: repo.at(id) });
    if (await draft.exists(path)) continue;
    const { domain, owner, quota } = (await formerRecord({ ...platform, draft }, name)) ?? {};
    return { domain, owner, quota };
  }
  return {};
}

export async function generateEnvironmentKeys(name: string): Promise<EnvironmentKeys> {
  return { deploy: generateSshKey(name), ageIdentity: (await generateAgeKey()).identity };
}

/** Taking over a namespace would hand what runs there to the environment's repo. */
export async function checkNamespaceIsFree({ job, kube, colleague }: Session, name: string): Promise<void> {
  if (colleague) throw needsOperator('create an environment');
  refuseIfShut(job);
  const [namespace, unit] = await Promise.all([
    kube.get<KubeObject>({ ...kinds.Namespace, name }),
    kube.get({ ...kinds.Kustomization, ...environmentUnit(name) }),
  ]);
  // The namespace outlives a deletion, and the reservation of its route names does not.
  if (!unit) await checkNoRouteClash(kube, name);
  if (namespace?.metadata.deletionTimestamp) {
    throw new PcloudError(
      'refused',
      `the namespace "${name}" is being deleted`,
      'Wait until it is gone, then run the command again.',
    );
  }
  if (namespace && namespace.metadata.labels?.['pcloud/environment'] !== name) {
    throw new PcloudError(
      'already-exists',
      `the cluster already has a namespace "${name}" that is not an environment`,
      'Choose another name.',
    );
  }
}
