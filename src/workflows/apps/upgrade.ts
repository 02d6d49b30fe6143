import { existsSync } from 'node:fs';
import { PcloudError } from '../../model/errors.ts';
import { checkNotOlder } from '../../plan/apps/older-image.ts';
import { readApp, type App, type InstalledApp } from '../../plan/apps/read-app.ts';
import { appNames, describeOrigin } from '../../plan/apps/record.ts';
import { withInput, type ValueInput } from '../../plan/apps/value-input.ts';
import { carryOut, type Outcome } from '../carry-out.ts';
import type { Job } from '../job.ts';
import { askingForMissing } from './ask-values.ts';
import { openApps, openAppSession } from './open-apps.ts';
import { planApps } from './plan-apps.ts';
import { withReports, type AppReport } from './report.ts';
import { isInCatalogFolder, loadSource, type SourceChoice } from './sources.ts';

export interface Upgrade {
  environment: string;
  /** Every app if left out. */
  name?: string;
  catalog?: string;
  chart?: string;
  chartVersion?: string;
  from?: string;
  input: ValueInput;
}

const flagOf = { catalog: '--catalog', image: '--image', chart: '--chart', kustomization: '--from' };

export async function upgradeApps(job: Job, wish: Upgrade): Promise<Outcome<AppReport[]>> {
  const session = await openAppSession(job, wish.environment);
  const complete = askingForMissing(job);

  async function upgraded(app: InstalledApp): Promise<App[]> {
    const { name, record } = app;
    const choice = choiceFor(app, wish);
    if (!choice) {
      const cause = `${name} came from ${record.source.from} on the machine that installed it`;
      const hint = `Say where that is now: pcloud app upgrade ${name} --env ${wish.environment} ${flagOf[record.source.kind]} PATH`;
      if (wish.name) throw new PcloudError('invalid-input', cause, hint);
      job.note(`Skipped: ${cause}. ${hint}`);
      return [];
    }
    const source = await (await loadSource(job, choice)).sourceFor(name, record.source);
    const values = await complete(source, withInput(source, app.values, wish.input));
    checkNotOlder(record.images[0], { name, source, values });
    if (choice.kind === 'catalog' && values.plain.tag !== undefined)
      job.note(`${name} stays at the tag that you set. To follow the catalog, add --unset tag.`);
    return [{ name, source, values }];
  }

  return carryOut(session, async () => {
    const apps = await openApps(session, wish.environment);
    const put: App[] = [];
    for (const name of wish.name ? [wish.name] : await appNames(apps.draft))
      put.push(...(await upgraded(await readApp(apps.draft, name))));
    const message = wish.name
      ? `Upgrade ${wish.name} (${describeOrigin(put[0]!.source.origin)})`
      : 'Upgrade the apps';
    return withReports(apps.context, await planApps(session, apps, { put }, message));
  });
}

/** A path in the repo is never followed: it is another machine's, and whoever can push could point it anywhere. */
function choiceFor({ name, record: { source } }: InstalledApp, wish: Upgrade): SourceChoice | undefined {
  const { kind, from } = source;
  const meant = (wish.chart ?? wish.chartVersion) ? 'chart' : wish.from ? 'kustomization' : kind;
  if (meant !== kind) {
    throw new PcloudError(
      'invalid-input',
      `${name} (${describeOrigin(source)}) was not installed with ${flagOf[meant]}`,
      'An app keeps its kind of source. Install the other one under another --name.',
    );
  }
  if (kind === 'image') return { kind };
  if (kind === 'kustomization') return wish.from ? { kind, folder: wish.from } : undefined;
  if (kind === 'catalog') {
    const folder = wish.catalog;
    const isThere = folder !== undefined && isInCatalogFolder(folder, source.name);
    return from === undefined || isThere ? { kind, name: source.name, folder } : undefined;
  }
  const reference = wish.chart ?? (from && !/^[./]/.test(from) && !existsSync(from) ? from : undefined);
  return reference === undefined ? undefined : { kind, reference, version: wish.chartVersion };
}
