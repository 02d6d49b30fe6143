import type { ValuePath } from '../../formats/schema.ts';
import { formatPath } from '../../formats/value-path.ts';
import { mergeValues, parseAssignments, schemaAt } from '../../formats/values.ts';
import { PcloudError } from '../../model/errors.ts';
import { settingsSchema } from '../../model/settings.ts';
import { declaredPath, without } from '../../plan/apps/value-input.ts';
import { valueAt } from '../../plan/apps/values.ts';
import { certificateMode } from '../../plan/platform/certificates.ts';
import { runSteps } from '../../steps/run-steps.ts';
import { checkTargetStep } from '../backup/target.ts';
import type { Outcome } from '../carry-out.ts';
import type { Job } from '../job.ts';
import { openPlatform } from '../open-repos.ts';
import { openSession } from '../session.ts';
import { reconfigure, type Reconfigured, type Supplies } from './reconfigure.ts';

export interface SettingsWish extends Supplies {
  /** Each as `KEY=VALUE`. */
  assignments: string[];
  unset: string[];
}

/** All settings, or one. Undefined if it is not set. */
export async function readSettings(job: Job, key?: string): Promise<unknown> {
  const path = key === undefined ? [] : settingPath(key, 'config get');
  const { settings } = (await openPlatform(await openSession(job))).cluster;
  const implied = settings.existing?.issuer ? {} : { certificates: { mode: certificateMode(settings) } };
  return valueAt(mergeValues(settings, implied), path);
}

export async function setSettings(job: Job, wish: SettingsWish): Promise<Outcome<Reconfigured>> {
  const given = parseAssignments(wish.assignments, settingsSchema, 'config set');
  const unset = wish.unset.map((key) => settingPath(key, '--unset'));
  if (unset.flat().some((step) => typeof step === 'number'))
    throw new PcloudError(
      'invalid-input',
      '--unset cannot take an item out of a list',
      'Set the whole list.',
    );
  const session = await openSession(job);
  const outcome = await reconfigure(session, {
    ...wish,
    wanted: ({ settings }) => mergeValues(unset.reduce(without, settings), given),
    isExplicit: true,
  });
  const target = outcome.result.cluster.settings.backups?.target;
  if (target && (given.backups ?? wish.backupCredentialsFile) && job.wait && !job.dryRun)
    await runSteps([checkTargetStep(session.observer, target)], job);
  return outcome;
}

export function settingPath(key: string, origin: string): ValuePath {
  const path = declaredPath(settingsSchema, key, origin);
  if (schemaAt(settingsSchema, path)) return path;
  const known = Object.keys(settingsSchema.properties).join(', ');
  throw new PcloudError(
    'invalid-input',
    `there is no setting ${formatPath(path)}`,
    `The settings are ${known}.`,
  );
}
