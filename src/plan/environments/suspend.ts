import type { EnvironmentRecord } from '../../model/records.ts';
import { appNames } from '../apps/record.ts';
import { awaitApps } from '../apps/waits.ts';
import type { Draft } from '../draft.ts';
import type { Plan, StoppedWait } from '../plan.ts';
import type { Platform } from '../platform/state.ts';
import { listIn } from '../resource-lists.ts';
import { contextOf } from './records.ts';
import { awaitEnvironmentRoot, awaitEnvironmentUnit, suspendedFolder, writeEnvironment } from './unit.ts';

/** Writes a record that stops the environment's apps, and waits until they have stopped. */
export async function planStop(
  platform: Platform,
  ownRepo: Draft,
  record: EnvironmentRecord,
  message: string,
): Promise<Plan> {
  const { name } = record;
  if (ownRepo.repo.files.head !== undefined) await listIn(ownRepo, suspendedFolder, []);
  await writeEnvironment(platform, record);
  return [
    ownRepo.commit('Restore the folder that a stopped environment applies'),
    platform.draft.commit(message),
    awaitEnvironmentUnit(platform, name),
    awaitStop(name, 'pods'),
  ];
}

export async function planResume(
  platform: Platform,
  ownRepo: Draft,
  record: EnvironmentRecord,
): Promise<Plan> {
  const { name } = record;
  await writeEnvironment(platform, { ...record, suspended: undefined, uninstalling: undefined });
  const context = { ...contextOf(platform.cluster, record), suspended: false };
  const settled = { ...awaitEnvironmentUnit(platform, name), title: 'Apply the suspension' };
  return [
    // Flux takes a release that is still being uninstalled for one that is in place.
    ...(record.suspended ? [settled, awaitStop(name, 'releases')] : []),
    platform.draft.commit(`Resume the environment ${name}`),
    awaitEnvironmentUnit(platform, name),
    ...awaitApps(context, await appNames(ownRepo)),
    { ...awaitEnvironmentRoot(name, context.repo), title: 'Start the rest of the repo', depth: 'healthy' },
  ];
}

function awaitStop(environment: string, depth: StoppedWait['depth']): StoppedWait {
  const title = depth === 'pods' ? `Stop the apps of ${environment}` : 'Let uninstalls finish';
  return { type: 'stopped', title, environment, depth };
}
