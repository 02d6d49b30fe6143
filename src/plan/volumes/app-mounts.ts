import { readApp, type App } from '../apps/read-app.ts';
import { effectiveValues } from '../apps/render-catalog-app.ts';
import { entryOf } from '../apps/source.ts';
import { sharesOf, volumesOf } from '../catalog/needs.ts';
import type { Draft } from '../draft.ts';

export interface AppMounts {
  claims: string[];
  shares: string[];
}

/** Undefined for a third party's chart or a kustomization, whose values do not say what it mounts. */
export function mountsOfApp(app: App): AppMounts | undefined {
  const entry = entryOf(app.source);
  if (!entry) return undefined;
  const values = effectiveValues(app, entry);
  return {
    claims: volumesOf(entry, app.name, values).map(({ claim }) => claim),
    shares: sharesOf(entry, values),
  };
}

export async function readMounts(draft: Draft, app: string): Promise<AppMounts | undefined> {
  return mountsOfApp(await readApp(draft, app));
}
