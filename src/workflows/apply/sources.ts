import { existsSync } from 'node:fs';
import { posix } from 'node:path';
import { PcloudError } from '../../model/errors.ts';
import type { AppEntry } from '../../plan/apply/file-schema.ts';
import { readApp } from '../../plan/apps/read-app.ts';
import { describeOrigin } from '../../plan/apps/record.ts';
import { chartFolder, type AppSource } from '../../plan/apps/source.ts';
import { BrokenFileError } from '../../plan/draft.ts';
import { isSameSource } from '../apps/install.ts';
import { loadSource, type SourceChoice } from '../apps/sources.ts';
import { openEnvironment } from '../open-repos.ts';
import type { Session } from '../session.ts';
import type { Wish } from './wish.ts';

/** The source that an entry names. `present` stays unless the file names another version or other files. */
export async function sourceOfEntry(
  session: Session,
  { resolvePath }: Wish,
  name: string,
  entry: AppEntry,
  present: AppSource | undefined,
): Promise<AppSource> {
  if (entry.copyOf !== undefined) return present ?? copyOf(session, entry.copyOf, name);
  const { choice, path } = choiceOf(name, entry, resolvePath);
  if (present) checkSameKind(name, present, choice);
  if (present && path === undefined && isPinned(present, choice)) return present;

  const pinned = choice.kind === 'chart' && path === undefined && !/:[^/]+$/.test(choice.reference);
  const wanted = pinned ? { ...choice, version: choice.version ?? present?.origin.version } : choice;
  const source = await (await loadSource(session.job, wanted)).sourceFor(name, present?.origin);
  if (path === undefined || source.origin.from === undefined) return keptIfBuiltIn(source, present);
  // Where the files lie differs from machine to machine, and is no change.
  const isSame = present && isSameSource(present, source);
  return { ...source, origin: isSame ? present.origin : { ...source.origin, from: path } };
}

/** `path` is set for a source on this machine, as the file has it. */
function choiceOf(
  name: string,
  { app = name, catalog, image, chart, version, folder }: AppEntry,
  resolvePath: Wish['resolvePath'],
): { choice: SourceChoice; path?: string } {
  if (image !== undefined) return { choice: { kind: 'image' } };
  if (folder !== undefined)
    return { choice: { kind: 'kustomization', folder: resolvePath(folder) }, path: folder };
  if (chart === undefined)
    return { choice: { kind: 'catalog', name: app, folder: catalog && resolvePath(catalog) }, path: catalog };
  if (!/^[./~]/.test(chart) && !existsSync(resolvePath(chart)))
    return { choice: { kind: 'chart', reference: chart, version } };
  const path = /^[./]/.test(chart) ? chart : `./${chart}`;
  return { choice: { kind: 'chart', reference: resolvePath(chart), version }, path };
}

function isPinned({ origin: { from, version } }: AppSource, choice: SourceChoice): boolean {
  if (choice.kind !== 'chart') return true;
  return [from, `${from}:${version}`].includes(choice.reference) && (choice.version ?? version) === version;
}

/** A `catalog` folder that lacks the app falls back on pcloud's own, which only an upgrade moves. */
function keptIfBuiltIn(source: AppSource, present: AppSource | undefined): AppSource {
  return source.origin.kind === 'catalog' ? (present ?? source) : source;
}

function checkSameKind(name: string, { origin }: AppSource, choice: SourceChoice): void {
  if (origin.kind === choice.kind && (choice.kind !== 'catalog' || choice.name === origin.name)) return;
  throw new PcloudError(
    'refused',
    `${name} is installed from another source (${describeOrigin(origin)}), whose data this one could ruin`,
    'Give the new app another name.',
  );
}

async function copyOf(session: Session, original: string, name: string): Promise<AppSource> {
  const [environment, app] = original.split('/') as [string, string];
  const { draft } = await openEnvironment(session, environment);
  const { source } = await readApp(draft, app);
  if (source.secrets?.length) {
    throw new PcloudError(
      'refused',
      `the kustomization of ${original} holds Secrets, and no secret is copied`,
      'Give its folder instead of copyOf.',
    );
  }
  const { kind, chart } = source.origin;
  if (chart === undefined) return source;
  const bytes = await draft.read(chart);
  if (!bytes) throw new BrokenFileError(draft.repo.name, chart, new Error('the file is missing'));
  const ownChart = kind === 'chart' ? `${chartFolder(name)}/${posix.basename(chart)}` : chart;
  return {
    ...source,
    origin: { ...source.origin, chart: ownChart },
    packChart: () => Promise.resolve(bytes),
  };
}
