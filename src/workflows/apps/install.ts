import { isDeepStrictEqual } from 'node:util';
import { mergeValues } from '../../formats/values.ts';
import { PcloudError } from '../../model/errors.ts';
import { checkName } from '../../model/names.ts';
import { readKeptData } from '../../plan/apps/kept-data.ts';
import { laterTag } from '../../plan/apps/older-image.ts';
import { readSecretValues } from '../../plan/apps/kept-secrets.ts';
import { findApp, type App } from '../../plan/apps/read-app.ts';
import { describeOrigin } from '../../plan/apps/record.ts';
import { objectsFile, type AppSource } from '../../plan/apps/source.ts';
import { withInput, type ValueInput } from '../../plan/apps/value-input.ts';
import {
  allValues,
  leafPaths,
  noValues,
  splitValues,
  stillUsable,
  type AppValues,
} from '../../plan/apps/values.ts';
import type { Draft } from '../../plan/draft.ts';
import { carryOut, type Outcome } from '../carry-out.ts';
import type { Job } from '../job.ts';
import { askingForMissing } from './ask-values.ts';
import { recoverData } from './lost-data.ts';
import { openApps, openAppSession } from './open-apps.ts';
import { planApps } from './plan-apps.ts';
import { withReports, type AppReport } from './report.ts';
import { loadSource, type SourceChoice } from './sources.ts';

export interface Installation {
  environment: string;
  /** Default: the name of the source. */
  name?: string;
  source: SourceChoice;
  input: ValueInput;
}

export async function installApp(job: Job, wish: Installation): Promise<Outcome<AppReport[]>> {
  const [session, loaded] = await Promise.all([
    openAppSession(job, wish.environment),
    loadSource(job, wish.source),
  ]);
  const name = wish.name ?? loaded.name;
  checkName('app', name);
  const complete = askingForMissing(job);
  return carryOut(session, async () => {
    const [apps, source] = await Promise.all([openApps(session, wish.environment), loaded.sourceFor(name)]);
    await recoverData(session, apps, name);
    const present = await findApp(apps.draft, name);
    if (present && !isSameSource(present.source, source))
      throw taken(present, wish.environment, 'from another source');
    const given = withInput(source, noValues, wish.input);
    const values = await complete(
      source,
      await withKeptValues(apps.draft, { name, source, values: given }, present),
    );
    if (present && !isDeepStrictEqual(allValues(values), allValues(present.values)))
      throw taken(present, wish.environment, 'with other values');
    const app = present ?? { name, source, values };
    const message = `Install ${name} (${describeOrigin(app.source.origin)})`;
    return withReports(apps.context, await planApps(session, apps, { put: [app] }, message));
  });
}

/** A secret value or a later version may be what opens the data, so they come back with it, unless others are given. */
async function withKeptValues(draft: Draft, app: App, present?: App): Promise<AppValues> {
  const { name, source, values } = app;
  const data = await readKeptData(draft, name);
  const canPin = data?.claims.length && (!present || present.values.plain.tag !== undefined);
  const tag = canPin ? laterTag(data.image, app) : undefined;
  const kept = stillUsable(source, await readSecretValues(draft, name), allValues(values));
  return splitValues(source, mergeValues(kept, { tag }, allValues(values)), [
    ...leafPaths(kept),
    ...leafPaths(values.secret),
  ]);
}

/** A newer catalog in a newer pcloud is the same source: only an upgrade moves an app to it. */
export function isSameSource(present: AppSource, wanted: AppSource): boolean {
  const essence = ({ origin: { kind, name, digest, from }, files, secrets = [] }: AppSource): unknown =>
    kind === 'kustomization'
      ? [
          files[objectsFile],
          Object.fromEntries(
            secrets.map(({ metadata, data, stringData }) => [metadata.name, [data, stringData]]),
          ),
        ]
      : [kind, name, digest, kind === 'catalog' && from !== undefined && files];
  return isDeepStrictEqual(essence(present), essence(wanted));
}

function taken({ name, source }: App, environment: string, how: string): PcloudError {
  return new PcloudError(
    'already-exists',
    `the app "${name}" (${describeOrigin(source.origin)}) already exists, ${how}`,
    `Change it with \`pcloud app set ${name} --env ${environment}\` or \`pcloud app upgrade\`, or choose another --name.`,
  );
}
