import { PcloudError } from '../../model/errors.ts';
import { tagOf } from '../../model/image-tags.ts';
import type { App } from './read-app.ts';
import { entryOf } from './source.ts';

/** The tag that last ran, if the app would now get an older one from the catalog without having asked for it. */
export function laterTag(lastImage: string | undefined, { source, values }: App): string | undefined {
  if (source.origin.kind !== 'catalog' || source.origin.from || values.plain.tag !== undefined)
    return undefined;
  const last = tagOf(lastImage);
  return catalogTag(source).localeCompare(last, 'en', { numeric: true }) < 0 ? last : undefined;
}

/** An app seldom opens data that a later version has migrated. */
export function checkNotOlder(lastImage: string | undefined, app: App): void {
  const later = laterTag(lastImage, app);
  if (later === undefined) return;
  const older = catalogTag(app.source);
  throw new PcloudError(
    'refused',
    `${app.name} last ran ${later}, and the catalog of this pcloud has only ${older}`,
    `Give it the tag ${later}, or install a newer pcloud. To go back all the same, give it the tag ${older}.`,
  );
}

function catalogTag(source: App['source']): string {
  return entryOf(source)?.definition.image?.tag ?? '';
}
