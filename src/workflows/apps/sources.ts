import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ownChartVersion, packOwnChart } from '../../store/own-charts.ts';
import { chartFileName } from '../../model/versions.ts';
import type { AppOrigin } from '../../plan/apps/record.ts';
import type { AppSource } from '../../plan/apps/source.ts';
import { loadEntry } from '../../plan/catalog/catalog.ts';
import type { Templates } from '../../plan/templates.ts';
import { templates } from '../../store/templates.ts';
import { openCatalog } from '../catalog.ts';
import type { Job } from '../job.ts';

/** Where the user says that an app comes from. */
export type SourceChoice =
  | { kind: 'catalog'; name: string; folder?: string }
  | { kind: 'image' }
  | { kind: 'chart'; reference: string; version?: string }
  | { kind: 'kustomization'; folder: string };

/** A source that has been read or downloaded. */
export interface LoadedSource {
  name: string;
  /** As the source of the app `name`, which now has the origin `present`. */
  sourceFor(name: string, present?: AppOrigin): Promise<AppSource>;
}

const entryFiles = ['app.yaml', 'schema.json', 'values.yaml.hbs', 'secrets.yaml.hbs', 'notes.txt.hbs'];

export async function loadSource(job: Job, choice: SourceChoice): Promise<LoadedSource> {
  if (choice.kind === 'chart') return (await import('./chart-source.ts')).loadChart(job, choice);
  const source =
    choice.kind === 'kustomization'
      ? await (await import('./kustomization-source.ts')).loadKustomization(job, choice.folder)
      : choice.kind === 'image'
        ? entrySource(templates, { kind: 'image', name: 'image-app' })
        : catalogSource(choice.name, choice.folder);
  return { name: source.origin.name, sourceFor: () => Promise.resolve(source) };
}

function catalogSource(name: string, folder?: string): AppSource {
  const catalog = openCatalog(folder);
  loadEntry(catalog, name);
  const isOwn = folder !== undefined && isInCatalogFolder(folder, name);
  return entrySource(catalog, { kind: 'catalog', name, ...(isOwn && { from: folder }) });
}

function entrySource(catalog: Templates, origin: AppOrigin): AppSource {
  const files = catalog.list(origin.name).filter((file) => entryFiles.includes(file));
  return {
    origin: { ...origin, chart: `charts/${chartFileName('app', ownChartVersion('app'))}` },
    files: Object.fromEntries(files.map((file) => [file, catalog.read(`${origin.name}/${file}`)])),
    packChart: () => packOwnChart('app'),
  };
}

export function isInCatalogFolder(folder: string, name: string): boolean {
  return existsSync(join(folder, name, 'app.yaml'));
}
