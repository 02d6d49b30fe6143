import { formatPath } from '../../formats/value-path.ts';
import type { EnvironmentRecord } from '../../model/records.ts';
import type { App } from '../apps/read-app.ts';
import { leafPaths } from '../apps/values.ts';
import { stored, type AppEntry, type EnvironmentFileData, type ShareEntry } from './file-schema.ts';

/** The environment file that says what `record` and `apps` are. It holds no secret. */
export function fileDataOf(record: EnvironmentRecord, apps: App[]): EnvironmentFileData {
  const { name, domain, owner, quota, shares = [] } = record;
  const shareEntries = shares.map(({ name, ...share }): [string, ShareEntry] => [
    name,
    { ...share, ...(share.username !== undefined && { password: stored }) },
  ]);
  return {
    name,
    domain,
    owner,
    quota,
    shares: mapOf(shareEntries),
    apps: mapOf(apps.map((app) => [app.name, appEntryOf(name, app)])),
  };
}

export function appEntryOf(environment: string, app: App): AppEntry {
  const { plain, secret } = app.values;
  const isImage = app.source.origin.kind === 'image';
  return {
    ...sourceEntryOf(environment, app),
    values: mapOf(Object.entries(plain).filter(([key]) => !isImage || key !== 'image')),
    secrets: mapOf(leafPaths(secret).map((path) => [formatPath(path), stored])),
  };
}

/** A path in the repo is never handed on: it is another machine's, and whoever can push could point it anywhere. */
function sourceEntryOf(environment: string, { name, source: { origin }, values }: App): AppEntry {
  const { kind, from, version } = origin;
  if (kind === 'image') return { image: values.plain.image as string };
  if (kind === 'catalog' && from === undefined) return { app: origin.name };
  if (kind === 'chart' && /^(https?|oci):\/\//.test(from ?? '')) return { chart: from, version };
  return { copyOf: `${environment}/${name}` };
}

function mapOf<T>(entries: [string, T][]): Record<string, T> | undefined {
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
