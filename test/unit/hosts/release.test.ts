import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test, vi } from 'vitest';

const folder = mkdtempSync(join(tmpdir(), 'pcloud-release-'));
vi.stubEnv('XDG_CACHE_HOME', folder);
const { obtainRelease, stableVersion } = await import('../../../src/hosts/release.ts');

const { signal } = new AbortController();
const sum = (text: string) => createHash('sha256').update(text).digest('hex');
const list = `${sum('images')}  k3s-airgap-images-amd64.tar.zst\n${sum('binary')}  k3s\n`;
const requests: string[] = [];
let binary = 'binary';
const server = createServer(({ url = '' }, response) => {
  requests.push(url);
  if (url === '/stable') response.writeHead(302, { location: '/tag/v1.36.4%2Bk3s1' }).end();
  else if (url.includes('v9')) response.writeHead(404).end();
  else response.end(url.endsWith('/k3s') ? binary : list);
}).listen(0, '127.0.0.1');
await once(server, 'listening');
const url = `http://127.0.0.1:${(server.address() as any).port}`;
const obtain = (version: string, more = {}) =>
  obtainRelease({ releasesUrl: url, version, ...more }, 'amd64', signal);
afterAll(() => {
  server.close();
  rmSync(folder, { recursive: true });
});

test('the stable channel names a release', async () => {
  expect(await stableVersion({ channelsUrl: `${url}/` }, signal)).toBe('v1.36.4+k3s1');
});

test('a release is downloaded once, and a damaged download is refused and not kept', async () => {
  binary = 'damaged';
  await expect(obtain('v1.36.3+k3s1')).rejects.toThrow('does not match the checksum listed');
  binary = 'binary';
  expect((await obtain('v1.36.3+k3s1')).binary.sha256).toBe(sum('binary'));
  expect(requests.splice(0)).toContain('/v1.36.3%2Bk3s1/k3s');
  await obtain('v1.36.3+k3s1');
  expect(requests).toEqual([]);
  await expect(obtain('v1.36.3+k3s1', { checksums: { amd64: sum('pinned') } })).rejects.toThrow('pinned');
  await expect(obtain('v9.0.0+k3s1')).rejects.toThrow('HTTP 404');
});

test('local files are checked too, the images among them', async () => {
  const local = () => obtain('v9.0.0+k3s1', { filesDir: folder });
  await expect(local()).rejects.toThrow('sha256sum-amd64.txt is missing');
  writeFileSync(join(folder, 'sha256sum-amd64.txt'), list);
  writeFileSync(join(folder, 'k3s'), 'binary');
  writeFileSync(join(folder, 'k3s-airgap-images-amd64.tar.zst'), 'cut off');
  await expect(local()).rejects.toThrow('k3s-airgap-images-amd64.tar.zst does not match');
  writeFileSync(join(folder, 'k3s-airgap-images-amd64.tar.zst'), 'images');
  expect((await local()).images?.sha256).toBe(sum('images'));
});
