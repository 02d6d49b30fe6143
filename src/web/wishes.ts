import { Type, type TSchema } from '@sinclair/typebox';
import { isPlainMap, own, type PlainMap } from '../formats/plain-data.ts';
import { checkValues } from '../formats/values.ts';
import { PcloudError } from '../model/errors.ts';
import { environmentSettingsSchema } from '../model/records.ts';
import { closedObject } from '../model/schema-parts.ts';
import type { ValueInput } from '../plan/apps/value-input.ts';
import { installApp } from '../workflows/apps/install.ts';
import { uninstallApp } from '../workflows/apps/remove.ts';
import type { AppReport } from '../workflows/apps/report.ts';
import { setApp } from '../workflows/apps/set.ts';
import type { SourceChoice } from '../workflows/apps/sources.ts';
import type { Outcome } from '../workflows/carry-out.ts';
import { createEnvironment } from '../workflows/environments/create.ts';
import { followPlatform } from '../workflows/fleet/target.ts';
import type { Job } from '../workflows/job.ts';
import { rollBack } from '../workflows/undo/rollback.ts';
import type { Done, Wish } from './protocol.ts';

const text = Type.String();
const app = { environment: text, name: text };
const values = Type.Object({});
const fields: Record<Wish['kind'], Record<string, TSchema>> = {
  create: { name: text, settings: environmentSettingsSchema },
  install: { ...app, app: Type.Optional(text), values },
  set: { ...app, values },
  remove: app,
  rollback: { environment: Type.Optional(text), to: text },
};

export function readWish(body: unknown): Wish {
  const known = isPlainMap(body) && own(fields, String(body.kind));
  if (!known) throw new PcloudError('invalid-input', 'the request names no change', 'Reload the page.');
  checkValues(body, closedObject({ kind: text, ...known }), 'the request');
  return body as Wish;
}

/** Hands a wish to the workflow that its command calls too. */
export async function fulfil(job: Job, wish: Wish, catalog?: string): Promise<Done> {
  switch (wish.kind) {
    case 'create': {
      const { changed, result } = await createEnvironment(job, wish.name, wish.settings);
      return { changed, summary: `${wish.name} is ready. Its apps will answer under ${result.domain}.` };
    }
    case 'install': {
      const source: SourceChoice =
        wish.app === undefined ? { kind: 'image' } : { kind: 'catalog', name: wish.app, folder: catalog };
      const outcome = await installApp(job, { ...wish, source, input: inputOf(wish.values) });
      return { ...appDone(outcome), notes: outcome.result[0]?.notes };
    }
    case 'set':
      return appDone(await setApp(job, wish, inputOf(wish.values)));
    case 'remove': {
      const { changed, result } = await uninstallApp(job, wish);
      const kept = ' Its volumes and secrets stay, and installing the same name finds them.';
      return { changed, summary: `${wish.name} is removed.${result.keptData ? kept : ''}` };
    }
    case 'rollback': {
      const { changed, result } = await rollBack(job, wish);
      if (wish.environment === undefined) await followPlatform(job);
      const summary = `${wish.environment ?? 'The platform'} is back at ${result.target}.`;
      return { changed, summary, notes: result.notes.join('\n') };
    }
  }
}

function inputOf(layer: PlainMap): ValueInput {
  return { files: [{ name: 'the form', bytes: Buffer.from(JSON.stringify(layer)) }] };
}

function appDone({ changed, result }: Outcome<AppReport[]>): Done {
  const { name, url, address, suspended } = result[0]!;
  if (suspended)
    return { changed, summary: `${name} is in git, and starts when its environment is resumed.` };
  return { changed, summary: `${name} is ready${address ? ` at ${address}` : ''}.`, url };
}
