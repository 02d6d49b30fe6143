import type { ValueForm } from '../../formats/value-form.ts';
import { readKeptData } from '../../plan/apps/kept-data.ts';
import { readApp } from '../../plan/apps/read-app.ts';
import { effectiveValues } from '../../plan/apps/render-catalog-app.ts';
import { entryOf, schemaOf } from '../../plan/apps/source.ts';
import { leafPaths, noValues, splitValues } from '../../plan/apps/values.ts';
import type { Job } from '../job.ts';
import type { AppName } from './live-objects.ts';
import { openApps, openAppSession } from './open-apps.ts';

export async function readAppForm(job: Job, { environment, name }: AppName): Promise<ValueForm> {
  const { draft } = await openApps(await openAppSession(job, environment), environment);
  const [app, kept] = await Promise.all([readApp(draft, name), readKeptData(draft, name)]);
  const entry = entryOf(app.source);
  const defaults = entry ? effectiveValues({ ...app, values: noValues }, entry, kept) : {};
  return {
    schema: schemaOf(app.source),
    values: app.values.plain,
    defaults: splitValues(app.source, defaults).plain,
    secretPaths: leafPaths(app.values.secret),
    fixedValues: entry?.fixedValues,
  };
}
