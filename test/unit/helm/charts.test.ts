import { createReadStream, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, expect, it, onTestFinished, vi } from 'vitest';
import { packageChart, pullChart, templateChart } from '../../../src/helm/charts.ts';
import { listen, run } from '../kube/control-plane.ts';
import { writeChart } from './sample-chart.ts';

const root = mkdtempSync(join(tmpdir(), 'pcloud-charts-'));
const chart = writeChart(join(root, 'sample'));
afterAll(() => rmSync(root, { recursive: true }));
afterEach(() => vi.unstubAllEnvs());

it('pulls the bytes that were packaged, and leaves nothing after a failed pull', async () => {
  vi.stubEnv('HELM_CACHE_HOME', join(root, 'helm'));
  const packaged = await packageChart(chart, join(root, 'served'));
  await run('helm', ['repo', 'index', join(root, 'served')]);
  const server = createServer(({ url }, response) =>
    createReadStream(join(root, 'served', url)).pipe(response),
  );
  onTestFinished(() => void server.close());
  const remote = { repository: `http://127.0.0.1:${await listen(server)}`, name: 'sample' };
  const pulled = await pullChart({ ...remote, version: '1.0.0' }, join(root, 'cache'));
  expect(readFileSync(pulled)).toEqual(readFileSync(packaged));
  await expect(pullChart({ ...remote, version: '9.0.0' }, join(root, 'cache'))).rejects.toThrow(
    /9.0.0.*not found/,
  );
  expect(readdirSync(join(root, 'cache'))).toEqual(['sample-1.0.0.tgz']);
});

it.each(['no', '0123', '$(id)'])('renders with the value %s still a string', async (image) => {
  const manifests = await templateChart({ name: 'x', namespace: 'y', chartFile: chart, values: { image } });
  expect(manifests).toContain(`"image":"${image}"`);
});

it('names a missing helm', async () => {
  vi.stubEnv('PATH', chart);
  await expect(packageChart(chart, root)).rejects.toMatchObject({ code: 'missing-program' });
});
