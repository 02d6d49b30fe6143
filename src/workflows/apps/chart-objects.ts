import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { templateChart } from '../../helm/charts.ts';
import { PcloudError } from '../../model/errors.ts';
import type { Manifest } from '../../model/objects.ts';
import { objectsOf } from '../../plan/apps/contents.ts';
import type { App } from '../../plan/apps/read-app.ts';
import type { AppTarget } from '../../plan/apps/rendering.ts';
import { allValues, childrenOf } from '../../plan/apps/values.ts';
import { BrokenFileError } from '../../plan/draft.ts';
import type { Session } from '../session.ts';
import { scratchFolder } from './scratch.ts';

/** What a third party's chart renders to with the app's values. */
export async function chartObjects(
  { job, kube }: Session,
  { draft, context }: AppTarget,
  app: App,
): Promise<Manifest[]> {
  const { origin, packChart } = app.source;
  const bytes = (await packChart?.()) ?? (await draft.read(origin.chart!));
  if (!bytes) throw new BrokenFileError(draft.repo.name, origin.chart!, new Error('the file is missing'));
  const chartFile = join(await scratchFolder(job), 'chart.tgz');
  const [{ gitVersion }] = await Promise.all([kube.version(), writeFile(chartFile, bytes)]);
  const text = await templateChart({
    name: app.name,
    namespace: context.name,
    chartFile,
    values: allValues(app.values),
    kubeVersion: gitVersion,
    signal: job.signal,
  }).catch((error: unknown) => Promise.reject(masked(error as Error, textsIn(app.values.secret))));
  // Helm has accepted this YAML, with any key that a template wrote twice.
  return objectsOf(
    parseAllDocuments(text, { uniqueKeys: false, logLevel: 'silent' }).map((each) => each.toJS() as unknown),
  );
}

/** A chart's own checks may quote a value. */
function masked(error: Error, secrets: string[]): Error {
  if (!(error instanceof PcloudError)) return error;
  const message = secrets.reduce((text, secret) => text.replaceAll(secret, '(secret)'), error.message);
  return new PcloudError(error.code, message, error.hint);
}

function textsIn(value: unknown): string[] {
  if (typeof value === 'string' || typeof value === 'number') return value === '' ? [] : [String(value)];
  return childrenOf(value).flatMap(([, item]) => textsIn(item));
}
