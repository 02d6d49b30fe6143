import { posix } from 'node:path';
import type { JsonSchema } from '../../formats/schema.ts';
import type { SecretManifest } from '../../model/objects.ts';
import type { CatalogEntry } from '../catalog/entry.ts';
import { readEntry } from '../catalog/read-entry.ts';
import { inFile, type Draft } from '../draft.ts';
import { manifestsOf } from '../units.ts';
import { ownSecretPrefix, readKeptSecrets } from './kept-secrets.ts';
import { appFolder, type AppOrigin } from './record.ts';

/** All that an app is rendered from, but for its values. The repo keeps a copy. */
export interface AppSource {
  origin: AppOrigin;
  /** By name: a catalog app's folder, a chart's `schema.json`, or a kustomization's `objects.yaml`. */
  files: Record<string, string>;
  /** Called only if the repo lacks `origin.chart`. */
  packChart?: () => Promise<Buffer>;
  /** The Secrets of a kustomization. */
  secrets?: SecretManifest[];
}

export const chartSchemaFile = 'schema.json';
export const objectsFile = 'objects.yaml';

const entries = new WeakMap<AppSource, CatalogEntry>();

/** Undefined for a chart or a kustomization. */
export function entryOf(source: AppSource): CatalogEntry | undefined {
  const { origin, files } = source;
  if (origin.kind !== 'catalog' && origin.kind !== 'image') return undefined;
  const folder = {
    list: () => Object.keys(files),
    read: (path: string) => files[posix.basename(path)] ?? '',
  };
  if (!entries.has(source)) entries.set(source, readEntry(folder, origin.name));
  return entries.get(source);
}

export function schemaOf(source: AppSource): JsonSchema {
  if (source.origin.kind === 'kustomization') return { type: 'object', additionalProperties: false };
  return entryOf(source)?.schema ?? (JSON.parse(source.files[chartSchemaFile] ?? '{}') as JsonSchema);
}

function templateFolder(name: string): string {
  return `${appFolder(name)}/template`;
}

function objectsFolder(name: string): string {
  return `${manifestsOf(appFolder(name))}/source`;
}

/** A third party's chart has a folder of its own, since its name and version can be those of any other. */
export function chartFolder(name: string): string {
  return `charts/${name}`;
}

export async function readSource(draft: Draft, name: string, origin: AppOrigin): Promise<AppSource> {
  const folder = folderOf(name, origin);
  const texts = (await draft.filesUnder(folder)).map(
    async (path) => [posix.relative(folder, path), (await draft.readText(path))!] as const,
  );
  const source: AppSource = { origin, files: Object.fromEntries(await Promise.all(texts)) };
  if (origin.kind === 'kustomization')
    source.secrets = Object.values(await readKeptSecrets(draft, name, ownSecretPrefix));
  await inFile(draft.repo.name, folder, () => schemaOf(source));
  return source;
}

export async function writeSource(draft: Draft, name: string, source: AppSource): Promise<void> {
  const { origin, files, packChart } = source;
  await removeSource(draft, name, origin.chart);
  for (const [file, text] of Object.entries(files))
    await draft.write(`${folderOf(name, origin)}/${file}`, text);
  if (origin.chart && packChart && !(await draft.exists(origin.chart)))
    await draft.write(origin.chart, await packChart());
}

export async function removeSource(draft: Draft, name: string, except?: string): Promise<void> {
  for (const folder of [templateFolder(name), objectsFolder(name), chartFolder(name)]) {
    for (const path of await draft.filesUnder(folder)) if (path !== except) await draft.remove(path);
  }
}

function folderOf(name: string, { kind }: AppOrigin): string {
  return kind === 'kustomization' ? objectsFolder(name) : templateFolder(name);
}
