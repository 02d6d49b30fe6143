import type { ValuePath } from '../../formats/schema.ts';
import { placed } from '../../plan/apply/environment-file.ts';
import { stored } from '../../plan/apply/file-schema.ts';
import { wantedApp } from '../../plan/apply/wanted-values.ts';
import { readSecretValues } from '../../plan/apps/kept-secrets.ts';
import { findApp, type App, type InstalledApp } from '../../plan/apps/read-app.ts';
import type { AppSource } from '../../plan/apps/source.ts';
import type { Draft } from '../../plan/draft.ts';
import type { Session } from '../session.ts';
import { sourceOfEntry } from './sources.ts';
import type { Wish } from './wish.ts';

export interface AppChange {
  before?: InstalledApp;
  after: App;
}

/** Each app of the file, as it is and as it should be. */
export async function wantedApps(session: Session, wish: Wish, draft: Draft): Promise<AppChange[]> {
  const { apps, placeOf, valuesFor } = wish.file;
  const found = await Promise.all(
    [...apps].map(async ([name, entry]) => {
      const before = await findApp(draft, name);
      const source = await atPlace(
        placeOf(['apps', name]),
        sourceOfEntry(session, wish, name, entry, before?.source),
      );
      return { name, entry, before, source };
    }),
  );
  const values = valuesFor(new Map<string, AppSource>(found.map(({ name, source }) => [name, source])));

  const changes = found.map(async ({ name, entry, before, source }): Promise<AppChange> => {
    const placeInApp = (path: ValuePath): string => placeOf(['apps', name, ...path]);
    const secrets = new Map<string, string | undefined>();
    for (const [key, reference] of Object.entries(entry.secrets ?? {})) {
      const place = placeInApp(['secrets', key]);
      secrets.set(key, reference === stored ? undefined : await atPlace(place, wish.readSecret(reference)));
    }
    // The secret values of a removed app come back with its data.
    const present = before?.values ?? { plain: {}, secret: await readSecretValues(draft, name) };
    const after = wantedApp(
      { name, source, values: values.get(name)!, secrets, placeOf: placeInApp },
      present,
    );
    return { before, after };
  });
  return Promise.all(changes);
}

export function atPlace<T>(place: string, work: Promise<T>): Promise<T> {
  return work.catch((error: unknown) => {
    throw placed(place, error);
  });
}
