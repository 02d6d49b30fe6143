import { statSync } from 'node:fs';
import { join } from 'node:path';
import { PcloudError } from '../model/errors.ts';
import { catalogOf, loadEntry, searchCatalog } from '../plan/catalog/catalog.ts';
import type { CatalogEntry } from '../plan/catalog/entry.ts';
import { valueRows, type ValueRow } from '../plan/catalog/value-rows.ts';
import type { Templates } from '../plan/templates.ts';
import { templates, templatesIn } from '../store/templates.ts';

export interface AppSummary {
  name: string;
  description: string;
  image?: string;
  homepage?: string;
}

export function findApps(word: string, folder?: string): AppSummary[] {
  return searchCatalog(openCatalog(folder), word).map(summaryOf);
}

export function describeApp(name: string, folder?: string): AppSummary & { values: ValueRow[] } {
  const entry = loadEntry(openCatalog(folder), name);
  return { ...summaryOf(entry), values: valueRows(entry) };
}

/** pcloud's catalog, with the apps of the user's `--catalog` folder laid over it. */
export function openCatalog(folder?: string): Templates {
  if (folder === undefined) return catalogOf(templates);
  if (!isFolder(folder)) {
    throw new PcloudError(
      'not-found',
      `${folder} is not a folder`,
      'Give --catalog a folder that holds a folder for each app.',
    );
  }
  const own = templatesIn(folder);
  // A README may lie beside the apps.
  return catalogOf(templates, {
    ...own,
    list: (path) => (isFolder(join(folder, path)) ? own.list(path) : []),
  });
}

function summaryOf({ name, description, definition: { image, homepage } }: CatalogEntry): AppSummary {
  return { name, description, image: image && `${image.repository}:${image.tag}`, homepage };
}

function isFolder(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
}
