import { mergeValues } from '../../formats/values.ts';
import { PcloudError } from '../../model/errors.ts';
import type { EnvironmentRecord, EnvironmentSettings } from '../../model/records.ts';

const unsettable = ['domain', 'owner', 'quota', 'quota.cpu', 'quota.memory', 'quota.storage', 'quota.pods'];

export interface SettingsChange {
  set: EnvironmentSettings;
  unset: string[];
}

export function checkChange({ set, unset }: SettingsChange): void {
  const unknown = unset.find((key) => !unsettable.includes(key));
  if (unknown !== undefined) {
    throw new PcloudError(
      'invalid-input',
      `an environment has no setting ${JSON.stringify(unknown)}`,
      `Give --unset one of ${unsettable.join(', ')}.`,
    );
  }
  if (unset.length + Object.keys(set).length > 0) return;
  throw new PcloudError(
    'invalid-input',
    'there is nothing to set',
    'Give --domain, --owner, --quota or --unset.',
  );
}

/** What is unset goes first, so `--unset quota --quota cpu=2` replaces the whole quota. */
export function withChange(record: EnvironmentRecord, { set, unset }: SettingsChange): EnvironmentRecord {
  const removals = unset.map((key) =>
    key.split('.').reduceRight<unknown>((inner, step) => ({ [step]: inner }), null),
  );
  const { quota = {}, ...rest } = mergeValues(record, ...removals, set) as EnvironmentRecord;
  return Object.keys(quota).length > 0 ? { ...rest, quota } : rest;
}
