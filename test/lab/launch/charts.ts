import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { cached } from '../setup/cache.js';

const sources = join(import.meta.dirname, '../charts');

/** Fills `target` with the stand-in charts, then with the real ones that replace them. */
export function provideCharts(target: string, programs: string, realCharts?: string) {
  for (const folder of [packageStandIns(programs), ...(realCharts ? [realCharts] : [])]) {
    for (const name of readdirSync(folder).filter((name) => name.endsWith('.tgz'))) {
      cpSync(join(folder, name), join(target, name), { dereference: true });
    }
  }
}

function packageStandIns(programs: string): string {
  const texts = readdirSync(sources, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'utf8'));
  return cached('charts', [...texts.sort(), readFileSync(import.meta.filename, 'utf8')], (folder) => {
    const copy = join(folder, 'sources');
    cpSync(sources, copy, { recursive: true });
    const charts = readdirSync(copy).map((name) => join(copy, name));
    for (const chart of charts) {
      const defaults = parse(readFileSync(join(chart, 'values.yaml'), 'utf8'));
      writeFileSync(join(chart, 'values.schema.json'), JSON.stringify(schemaOf(defaults)));
    }
    execFileSync(join(programs, 'helm'), ['package', '--destination', folder, ...charts]);
    rmSync(copy, { recursive: true });
  });
}

/** A stand-in accepts the keys of its values.yaml and no others. `{}` takes any key, null any value. */
function schemaOf(value: unknown): object {
  if (value === null) return {};
  if (Array.isArray(value)) return { type: 'array' };
  if (typeof value !== 'object') return { type: typeof value };
  const properties = Object.entries(value).map(([key, child]) => [key, schemaOf(child)]);
  return {
    type: 'object',
    properties: Object.fromEntries(properties),
    additionalProperties: properties.length === 0,
  };
}
