// web-calls.ts ENVIRONMENT APP: makes each call of the page of `pcloud ui`, and prints the seconds of each as JSON.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';

const [environment, name] = process.argv.slice(2);
const ui = spawn('pcloud', ['ui', '--no-open', '--quiet'], { stdio: ['ignore', 'pipe', 'inherit'] });
const [launcher] = await once(createInterface(ui.stdout), 'line');
const link = new URL(/url=([^"]+)/.exec(readFileSync(new URL(launcher), 'utf8'))![1]);
const headers = { authorization: `Bearer ${/[\w-]+$/.exec(link.hash)}`, 'content-type': 'application/json' };
const seconds: Record<string, number> = {};

async function call(path: string, body?: object) {
  const response = await fetch(new URL(`api/${path}`, link), {
    headers,
    ...(body && { method: 'POST', body: JSON.stringify(body) }),
  });
  if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
  return response;
}

async function* items(response: Response) {
  for await (const line of createInterface(Readable.fromWeb(response.body as any))) {
    const { item, failure } = JSON.parse(line || '{}');
    if (failure) throw new Error(failure.message);
    if (item !== undefined) yield item;
  }
}

async function timed(job: string, work: () => Promise<unknown>) {
  const start = performance.now();
  await work();
  seconds[job] = (performance.now() - start) / 1000;
}

async function change(wish: object) {
  for await (const event of items(await call('changes', wish))) {
    if (event.type === 'review') await call(`reviews/${event.id}`, {});
    if (event.type === 'done') return;
  }
  throw new Error('the change did not finish');
}

try {
  const app = `apps/${environment}/${name}`;
  const reads = {
    catalog: 'catalog',
    history: `history/${environment}`,
    app,
    'settings form': `${app}/form`,
  };
  for (const [job, path] of Object.entries(reads)) await timed(job, async () => (await call(path)).json());
  await timed('first log line', async () => items(await call(`${app}/logs`)).next());
  const added = { environment, name: 'from-page' };
  await timed('create an environment', () => change({ kind: 'create', name: 'from-page', settings: {} }));
  await timed('install', () => change({ kind: 'install', ...added, app: 'podinfo', values: {} }));
  const [{ revision }] = await (await call(reads.history)).json();
  await timed('change a value', () => change({ kind: 'set', ...added, values: { message: 'changed' } }));
  await timed('roll back', () => change({ kind: 'rollback', environment, to: revision }));
  await timed('remove', () => change({ kind: 'remove', ...added }));
  await timed('first status', async () => items(await call('status')).next());
} finally {
  ui.kill();
}
console.log(JSON.stringify(seconds));
process.exit();
