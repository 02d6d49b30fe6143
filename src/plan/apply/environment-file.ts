import { own, type PlainMap } from '../../formats/plain-data.ts';
import type { JsonSchema, ValuePath } from '../../formats/schema.ts';
import { readPlacedFile } from '../../formats/user-file.ts';
import { invalidAt } from '../../formats/user-input.ts';
import { PcloudError } from '../../model/errors.ts';
import { checkEnvironmentName, checkName } from '../../model/names.ts';
import type { EnvironmentSettings } from '../../model/records.ts';
import { schemaOf, type AppSource } from '../apps/source.ts';
import { BrokenFileError } from '../draft.ts';
import {
  appEntrySchema,
  appSchema,
  entryPartsFor,
  fileSchema,
  sourceKeys,
  type AppEntry,
  type EnvironmentFileData,
  type ShareEntry,
} from './file-schema.ts';

export interface EnvironmentFile {
  name: string;
  settings: EnvironmentSettings;
  shares: Map<string, ShareEntry>;
  apps: Map<string, AppEntry>;
  placeOf: (path: ValuePath) => string;
  /** The values of each app. Only its source knows their types, so this reads the file again. */
  valuesFor: (sources: Map<string, AppSource>) => Map<string, PlainMap>;
}

export function readEnvironmentFile(fileName: string, bytes: Uint8Array): EnvironmentFile {
  const { value, placeOf } = readPlacedFile(fileName, bytes, fileSchema);
  const { name, shares = {}, apps = {}, ...settings } = value as EnvironmentFileData;
  at(placeOf(['name']), () => checkEnvironmentName(name));
  for (const [app, entry] of Object.entries(apps))
    at(placeOf(['apps', app]), () => checkEntry(app, entry ?? {}));

  function valuesFor(sources: Map<string, AppSource>): Map<string, PlainMap> {
    const typed = readPlacedFile(fileName, bytes, schemaWith(sources)).value as EnvironmentFileData;
    return new Map(
      [...sources.keys()].map((app) => {
        const { image, values } = own(typed.apps, app) ?? {};
        return [app, { ...(image !== undefined && { image }), ...values }];
      }),
    );
  }
  return {
    name,
    settings,
    shares: new Map(Object.entries(shares)),
    apps: new Map(Object.entries(apps).map(([app, entry]) => [app, entry ?? {}])),
    placeOf,
    valuesFor,
  };
}

/** Opens what goes wrong in `act` with a file and line. */
export function at<T>(place: string, act: () => T): T {
  try {
    return act();
  } catch (error) {
    throw placed(place, error);
  }
}

export function placed(place: string, error: unknown): unknown {
  if (!(error instanceof PcloudError) || error instanceof BrokenFileError) return error;
  return new PcloudError(error.code, `${place}: ${error.message}`, error.hint, { cause: error });
}

function checkEntry(name: string, entry: AppEntry): void {
  checkName('app', name);
  const given = sourceKeys.filter((key) => entry[key] !== undefined);
  const misfit = (cause: string): PcloudError =>
    invalidAt(name, cause, `An app has one of ${sourceKeys.join(', ')}.`);
  if (given.length > 1) throw misfit(`${given.join(' and ')} are both given`);
  if (entry.version !== undefined && entry.chart === undefined)
    throw invalidAt(name, 'version goes with chart', "An image's tag is values.tag.");
  if (entry.catalog !== undefined && given.some((key) => key !== 'app'))
    throw misfit('catalog goes with app');
}

function schemaWith(sources: Map<string, AppSource>): JsonSchema {
  const entries = [...sources].map(([name, source]): [string, JsonSchema] => {
    const parts = entryPartsFor(schemaOf(source), source.origin.kind === 'image');
    return [name, { ...appEntrySchema, properties: { ...appSchema.properties, ...parts } }];
  });
  const apps = { type: 'object', properties: Object.fromEntries(entries) };
  return { ...fileSchema, properties: { ...fileSchema.properties, apps } };
}
