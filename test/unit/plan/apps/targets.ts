import { putApp } from '../../../../src/plan/apps/put-app.ts';
import { findApp } from '../../../../src/plan/apps/read-app.ts';
import { withInput } from '../../../../src/plan/apps/value-input.ts';
import { noValues } from '../../../../src/plan/apps/values.ts';
import { randomSecret } from '../../../../src/secrets/random.ts';
import { templates } from '../../../../src/store/templates.ts';
import { loadSource } from '../../../../src/workflows/apps/sources.ts';
import { home } from '../catalog/rendering.ts';
import { after } from '../drafts.ts';

export function targetOf(draft, context = {}) {
  const newSecret = (_app, _key, length) => randomSecret(length);
  return { draft, context: { ...home, ...context }, templates, ageIdentity: 'identity', newSecret };
}

export async function catalogSource(name) {
  return (await loadSource({} as any, { kind: 'catalog', name })).sourceFor(name);
}

export function chartSource(schema = {}): any {
  const origin = { kind: 'chart', name: 'wiki', version: '1.0.0', chart: 'charts/wiki/wiki-1.0.0.tgz' };
  return { origin, files: { 'schema.json': JSON.stringify({ type: 'object', ...schema }) } };
}

/** The files after installing a catalog app, or changing its values. */
export function put(files, app, input = {}, name = app) {
  return after(files, async (draft) => {
    const { source = await catalogSource(app), values = noValues } = (await findApp(draft, name)) ?? {};
    await putApp(targetOf(draft), { name, source, values: withInput(source, values, input) });
  });
}
