import { formatPath } from '../../formats/value-path.ts';
import { mergeValues } from '../../formats/values.ts';
import type { EnvironmentRecord, EnvironmentSettings } from '../../model/records.ts';
import { leafPaths, valueAt } from '../apps/values.ts';
import { withChange } from '../environments/settings.ts';

/** The settings that the environment has and the file leaves out, as `env set --unset` names them. */
export function settingsLeftOut(
  { domain, owner, quota }: EnvironmentRecord,
  file: EnvironmentSettings,
): string[] {
  return leafPaths(mergeValues({ domain, owner, quota }))
    .filter((path) => valueAt(file, path) === undefined)
    .map(formatPath);
}

/** Dropping a domain or a quota is a removal too, so it takes `prune`. */
export function wantedRecord(
  record: EnvironmentRecord,
  file: EnvironmentSettings,
  prune: boolean,
): EnvironmentRecord {
  return withChange(record, { set: file, unset: prune ? settingsLeftOut(record, file) : [] });
}
