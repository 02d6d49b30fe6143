import { rerenderApps, type PutApp } from '../../plan/apps/put-app.ts';
import { checkNeighbours } from '../../plan/apps/neighbours.ts';
import { awaitApps } from '../../plan/apps/waits.ts';
import { contextOf, readEnvironment } from '../../plan/environments/records.ts';
import type { Plan } from '../../plan/plan.ts';
import type { Platform } from '../../plan/platform/state.ts';
import { appsOf } from '../apps/open-apps.ts';
import { environmentDraft, environmentIdentities, fetchIfPresent } from '../open-repos.ts';
import type { Session } from '../session.ts';

/**
 * Renders an environment's apps for what `platform` says now, its unpushed edits included. The plan commits to
 * the environment's repo and waits for the apps; it goes after the platform's commit has been applied. What an
 * app forbids is thrown from here, before any change.
 */
export async function planRerender(
  session: Session,
  platform: Platform,
  name: string,
  message: string,
): Promise<{ plan: Plan; apps: PutApp[] }> {
  const record = await readEnvironment(platform, name);
  if (record.deletion) return { plan: [], apps: [] };
  const context = contextOf(platform.cluster, record);
  const identities = await environmentIdentities(platform, name);
  const draft = await environmentDraft(context.repo, await fetchIfPresent(session, context.repo), identities);
  const apps = await rerenderApps(appsOf(session, { context, draft, platform, ageIdentity: identities[0]! }));
  await checkNeighbours(draft, apps);
  const names = apps.map((app) => app.name);
  return { plan: [...draft.commit(message), ...awaitApps(context, names)], apps };
}
