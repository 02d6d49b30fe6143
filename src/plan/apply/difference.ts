// Differences in the file's own terms. The commits would also show new keys and checksums, which vary by run.
import { isDeepStrictEqual } from 'node:util';
import { unifiedDiff } from '../../formats/diff.ts';
import { isList, isPlainMap } from '../../formats/plain-data.ts';
import { formatPath } from '../../formats/value-path.ts';
import { toYaml } from '../../formats/yaml.ts';
import type { EnvironmentRecord } from '../../model/records.ts';
import type { App } from '../apps/read-app.ts';
import { leafPaths, valueAt } from '../apps/values.ts';
import { appEntryOf, fileDataOf } from './export.ts';

const masks = { same: '(secret)', changed: '(new secret)' };

export function settingsDifference(
  before: EnvironmentRecord | undefined,
  after: EnvironmentRecord,
  newPasswords: string[],
): string {
  const shown = (record: EnvironmentRecord, changed: string[]): string => {
    const { shares = {}, ...settings } = fileDataOf(record, []);
    const masked = Object.entries(shares).map(([name, share]): [string, object] => [
      name,
      { ...share, password: share.password && (changed.includes(name) ? masks.changed : masks.same) },
    ]);
    return toYaml({ ...settings, shares: masked.length > 0 ? Object.fromEntries(masked) : undefined });
  };
  return textDiff(after.name, before && shown(before, []), shown(after, newPasswords));
}

export function appDifference(environment: string, before: App | undefined, after: App | undefined): string {
  const label = `${environment}/${(after ?? before)!.name}`;
  const [was, will] = [before && shownApp(before, before), after && shownApp(after, before)];
  const files = before && after ? Object.keys(after.source.files) : [];
  return [
    textDiff(label, was, will),
    ...files.map((file) =>
      textDiff(`${label}/${file}`, before!.source.files[file], after!.source.files[file]),
    ),
  ].join('');
}

function shownApp(app: App, before: App | undefined): string {
  const { kind, name, version, digest } = app.source.origin;
  const [secrets, earlier] = [app, before].map((each) => each && secretsOf(each));
  const masked = [...secrets!].map(([key, value]) => [
    key,
    isDeepStrictEqual(value, earlier?.get(key)) ? masks.same : masks.changed,
  ]);
  const { image, values } = appEntryOf('', app);
  const source = {
    catalog: { app: name },
    image: { image },
    chart: { chart: name, version, contents: digest?.slice(0, 12) },
    kustomization: { folder: name },
  }[kind];
  return toYaml({
    ...source,
    values: sorted(values),
    secrets: masked.length > 0 ? sorted(Object.fromEntries(masked)) : undefined,
  });
}

function secretsOf({ values, source }: App): Map<string, unknown> {
  return new Map([
    ...leafPaths(values.secret).map((path): [string, unknown] => [
      formatPath(path),
      valueAt(values.secret, path),
    ]),
    ...(source.secrets ?? []).map(({ metadata, data, stringData }): [string, unknown] => [
      `Secret ${metadata.name}`,
      [data, stringData],
    ]),
  ]);
}

/** The order of keys is no difference. */
function sorted(value: unknown): unknown {
  if (!isPlainMap(value)) return isList(value) ? value.map(sorted) : value;
  return Object.fromEntries(
    Object.keys(value)
      .sort()
      .map((key) => [key, sorted(value[key])]),
  );
}

function textDiff(label: string, ...texts: [string | undefined, string | undefined]): string {
  const [before, after] = texts.map((text) => (text === undefined ? text : Buffer.from(text)));
  return unifiedDiff(label, before, after);
}
