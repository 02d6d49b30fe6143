import { posix } from 'node:path';
import { closest } from 'fastest-levenshtein';
import { PcloudError } from '../../model/errors.ts';
import type { Templates } from '../templates.ts';
import type { CatalogEntry } from './entry.ts';
import { readEntry } from './read-entry.ts';

/** The catalog: `apps/` of pcloud's templates, and the user's own folder of apps, which wins by name. */
export function catalogOf(templates: Templates, own?: Templates): Templates {
  const builtIn: Templates = {
    read: (path) => templates.read(posix.join('apps', path)),
    list: (folder) => templates.list(posix.join('apps', folder)),
  };
  if (!own) return builtIn;
  const ownNames = appNames(own);
  if (ownNames.length === 0) {
    throw new PcloudError(
      'invalid-input',
      'the catalog folder holds no app',
      'Give --catalog the folder above the apps, so that each has its DIR/NAME/app.yaml.',
    );
  }
  const sourceOf = (path: string): Templates => (ownNames.includes(path.split('/')[0] ?? '') ? own : builtIn);
  return {
    read: (path) => sourceOf(path).read(path),
    list: (folder) =>
      folder === '.'
        ? [...new Set([...appNames(builtIn), ...ownNames])].sort()
        : sourceOf(folder).list(folder),
  };
}

export function listCatalog(catalog: Templates): CatalogEntry[] {
  return appNames(catalog).map((name) => readEntry(catalog, name));
}

export function loadEntry(catalog: Templates, name: string): CatalogEntry {
  const names = appNames(catalog);
  if (names.includes(name)) return readEntry(catalog, name);
  const meant = searchCatalog(catalog, name)[0]?.name ?? closest(name, names);
  throw new PcloudError(
    'not-found',
    `the catalog has no app ${JSON.stringify(name)}; did you mean ${meant}?`,
    `It has ${names.join(', ')}. For anything else, use --image, --chart or --from.`,
  );
}

export function searchCatalog(catalog: Templates, word: string): CatalogEntry[] {
  return listCatalog(catalog).filter(({ name, description, definition: { keywords = [] } }) =>
    [name, description, ...keywords].some((text) => text.toLowerCase().includes(word.toLowerCase())),
  );
}

/** The entry behind `app install --image`, from pcloud's templates. */
export function loadImageEntry(templates: Templates): CatalogEntry {
  return readEntry(templates, 'image-app');
}

function appNames(catalog: Templates): string[] {
  return catalog.list('.').filter((name) => catalog.list(name).includes('app.yaml'));
}
