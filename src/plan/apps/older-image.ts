import { PcloudError } from '../../model/errors.ts';
import { tagOf } from '../../model/image-tags.ts';
import type { App, InstalledApp } from './read-app.ts';
import { entryOf } from './source.ts';

/** The catalog can be behind the app, which seldom opens data that a later version has migrated. */
export function checkNotOlder({ name, record }: InstalledApp, { source, values }: App): void {
  if (source.origin.kind !== 'catalog' || source.origin.from || values.plain.tag !== undefined) return;
  const [before, after] = [tagOf(record.images[0]), entryOf(source)?.definition.image?.tag ?? ''];
  if (after.localeCompare(before, 'en', { numeric: true }) >= 0) return;
  throw new PcloudError(
    'refused',
    `${name} runs ${before}, and the catalog of this pcloud has only ${after}`,
    `Install a newer pcloud. To go back all the same, add --set tag=${after}.`,
  );
}
