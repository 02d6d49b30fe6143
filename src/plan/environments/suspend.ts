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
    awaitEmptied(record, `Stop the apps of ${name}`),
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
  const uninstalled: StoppedWait = { ...awaitEmptied(record, 'Let uninstalls finish'), depth: 'releases' };
  const settled = { ...awaitEnvironmentUnit(platform, name), title: 'Apply the suspension' };
  return [
    // Flux takes a release that is still being uninstalled for one that is in place.
    ...(record.suspended ? [settled, uninstalled] : []),
    platform.draft.commit(`Resume the environment ${name}`),
    awaitEnvironmentUnit(platform, name),
    ...awaitApps(context, await appNames(ownRepo)),
    { ...awaitEnvironmentRoot(name, context.repo), title: 'Start the rest of the repo', depth: 'healthy' },
  ];
}

/** What Flux does not remove is left to the deletion of the namespace, if that follows. */
export function awaitEmptied({ name, deletion }: EnvironmentRecord, title: string): StoppedWait {
  return {
    type: 'stopped',
    title,
    environment: name,
    depth: deletion === 'delete-data' ? 'releases' : 'pods',
  };
}
