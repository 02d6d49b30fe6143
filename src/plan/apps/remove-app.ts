import type { Draft } from '../draft.ts';
import { removeUnit } from '../units.ts';
import { dataReference, sourceReference } from './put-app.ts';
import { appFolder, appRecordPath, configPath } from './record.ts';
import { removeSource } from './source.ts';

/** Leaves `data/<name>/`, and the user's own files. It reads no record, so a broken app can be removed. */
export async function removeApp(draft: Draft, name: string): Promise<void> {
  await removeSource(draft, name);
  await draft.remove(appRecordPath(name));
  await draft.remove(configPath(name));
  await removeUnit(draft, appFolder(name), [dataReference(name), sourceReference]);
}
