import { posix } from 'node:path';
import { Type, type Static } from '@sinclair/typebox';
import { closedObject } from '../../model/schema-parts.ts';
import type { Draft } from '../draft.ts';
import { readableRecords, readRecord, writeRecord } from '../record-files.ts';
import { listedIn } from '../resource-lists.ts';

const sourceKinds = ['catalog', 'image', 'chart', 'kustomization'] as const;

const originSchema = closedObject({
  kind: Type.Unsafe<(typeof sourceKinds)[number]>({ type: 'string', enum: sourceKinds }),
  name: Type.String({ description: 'Of the catalog folder, the chart or the kustomization.' }),
  from: Type.Optional(Type.String({ description: 'What --catalog, --chart or --from said.' })),
  version: Type.Optional(Type.String({ description: "A third party's chart version." })),
  digest: Type.Optional(Type.String({ description: 'Of the files in that chart.' })),
  chart: Type.Optional(Type.String({ description: 'The packaged chart in this repo.' })),
});

const recordSchema = closedObject({
  source: originSchema,
  images: Type.Array(Type.String()),
  hosts: Type.Array(Type.String()),
});

export type AppOrigin = Static<typeof originSchema>;

/** `apps/<name>/${recordFile}` */
export type AppRecord = Static<typeof recordSchema>;

export function appFolder(name: string): string {
  return `apps/${name}`;
}

const recordFile = 'app.yaml';

export function appRecordPath(name: string): string {
  return `${appFolder(name)}/${recordFile}`;
}

export function configPath(name: string): string {
  return `${appFolder(name)}/config.yaml`;
}

export async function appNames(draft: Draft): Promise<string[]> {
  const listed = await listedApps(draft);
  const exist = await Promise.all(listed.map((name) => draft.exists(appRecordPath(name))));
  return listed.filter((_, index) => exist[index]).sort();
}

export function readAppRecord(draft: Draft, name: string): Promise<AppRecord | undefined> {
  return readRecord<AppRecord>(draft, appRecordPath(name), recordSchema);
}

export async function readableAppRecords(draft: Draft): Promise<Map<string, AppRecord>> {
  const listed = await listedApps(draft);
  const records = await readableRecords<AppRecord>(draft, 'apps', recordFile, recordSchema);
  return new Map([...records].filter(([name]) => listed.includes(name)));
}

/** An app that was taken off the list by hand is removed, even if its folder is still there. */
async function listedApps(draft: Draft): Promise<string[]> {
  return (await listedIn(draft, 'apps')).map((entry) => posix.join(entry, '.'));
}

export function writeAppRecord(draft: Draft, name: string, record: AppRecord): Promise<void> {
  const comment = 'Where the app came from, and what it runs. `pcloud app upgrade` changes it.';
  return writeRecord(draft, appRecordPath(name), record, comment);
}

export function urlOf({ hosts }: AppRecord): string | undefined {
  const host = hosts.find((candidate) => !candidate.startsWith('*'));
  return host && `https://${host}`;
}

export function describeOrigin({ kind, name, version }: AppOrigin): string {
  if (kind === 'image') return 'image';
  return [kind, name, version].filter(Boolean).join(' ');
}

/** Whether going from one to the other starts other code, which may migrate the data. */
export function changesVersion(before: AppRecord, after: AppRecord): boolean {
  return before.images.join() !== after.images.join() || before.source.digest !== after.source.digest;
}
