import { statSync } from 'node:fs';
import { join } from 'node:path';
import { PcloudError } from '../model/errors.ts';
import { catalogOf } from '../plan/catalog/catalog.ts';
import type { Templates } from '../plan/templates.ts';
import { templates, templatesIn } from '../store/templates.ts';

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

function isFolder(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
}
