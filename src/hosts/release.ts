import { createHash, randomUUID } from 'node:crypto';
import { createReadStream, existsSync } from 'node:fs';
import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { messageOf, PcloudError } from '../model/errors.ts';
import { k3sVersionPattern, type Architecture } from '../model/k3s.ts';
import type { K3sSource } from '../model/machines.ts';
import { cacheFolder } from '../store/folders.ts';

/** A file on this machine that has been checked against its checksum. */
export interface ReleaseFile {
  path: string;
  sha256: string;
}

export interface Release {
  binary: ReleaseFile;
  images?: ReleaseFile;
}

const releasesUrl = 'https://github.com/k3s-io/k3s/releases/download';
const channelsUrl = 'https://update.k3s.io/v1-release/channels';

/** A channel redirects to the page of its release. */
export async function stableVersion(source: K3sSource, signal: AbortSignal): Promise<string> {
  const url = `${withoutSlash(source.channelsUrl ?? channelsUrl)}/stable`;
  const response = await request(url, { signal, redirect: 'manual' });
  await response.body?.cancel();
  const version = response.headers.get('location')?.split('/').at(-1)?.replace(/%2B/i, '+') ?? '';
  if (new RegExp(k3sVersionPattern).test(version)) return version;
  throw new PcloudError(
    'not-found',
    `${url} names no k3s release`,
    'Check k3s.channelsUrl, or name a version.',
  );
}

/** From `filesDir` if there is one, else from the cache, else downloaded: once, however many machines need it. */
export async function obtainRelease(
  source: K3sSource & { version: string },
  architecture: Architecture,
  signal: AbortSignal,
): Promise<Release> {
  const { version, filesDir } = source;
  const base = `${withoutSlash(source.releasesUrl ?? releasesUrl)}/${encodeURIComponent(version)}`;
  const folder = filesDir ?? cacheFolder('k3s', createHash('sha256').update(base).digest('hex').slice(0, 16));

  async function present(name: string): Promise<string> {
    const path = join(folder, name);
    if (existsSync(path)) return path;
    if (filesDir)
      throw new PcloudError('not-found', `${path} is missing`, `Copy it there from ${base}/${name}.`);
    await download(`${base}/${name}`, path, signal);
    return path;
  }

  async function checked(name: string, pinned?: string): Promise<ReleaseFile> {
    const sha256 =
      pinned ?? listedSum(await readFile(await present(`sha256sum-${architecture}.txt`), 'utf8'), name);
    const path = await present(name);
    const hash = createHash('sha256');
    await pipeline(createReadStream(path), hash);
    if (hash.digest('hex') === sha256) return { path, sha256 };
    if (!filesDir) await rm(folder, { recursive: true, force: true });
    throw new PcloudError(
      'refused',
      `${filesDir ? path : `${base}/${name}`} does not match the checksum ${pinned ? 'pinned for' : 'listed by'} k3s ${version}`,
      'It was given to no machine. Fetch it again; if it still differs, do not trust its source.',
    );
  }

  const archive = ['tar.zst', 'tar.gz', 'tar']
    .map((ending) => `k3s-airgap-images-${architecture}.${ending}`)
    .find((name) => filesDir && existsSync(join(filesDir, name)));
  return {
    binary: await checked(architecture === 'amd64' ? 'k3s' : 'k3s-arm64', source.checksums?.[architecture]),
    images: archive ? await checked(archive) : undefined,
  };
}

function listedSum(list: string, name: string): string | undefined {
  const rows = list.split('\n').map((line) => line.trim().split(/\s+/));
  return rows.find(([, file]) => file === name)?.[0];
}

async function download(url: string, path: string, signal: AbortSignal): Promise<void> {
  const response = await request(url, { signal });
  const partial = `${path}.${randomUUID()}`;
  await mkdir(dirname(path), { recursive: true });
  try {
    await writeFile(partial, response.body!);
    await rename(partial, path);
  } catch (error) {
    await rm(partial, { force: true });
    throw cannotFetch(url, messageOf(error));
  }
}

async function request(url: string, init: RequestInit): Promise<Response> {
  const response = await fetch(url, init).catch((error: Error) => {
    init.signal?.throwIfAborted();
    throw cannotFetch(url, messageOf(error.cause ?? error));
  });
  if (response.status < 400) return response;
  await response.body?.cancel();
  throw cannotFetch(url, `HTTP ${response.status}`);
}

function cannotFetch(url: string, cause: string): PcloudError {
  return new PcloudError(
    'unreachable',
    `cannot download ${url}: ${cause}`,
    'Check the version and the network. Without internet, set k3s.releasesUrl to a mirror or k3s.filesDir to a folder.',
  );
}

function withoutSlash(url: string): string {
  return url.replace(/\/$/, '');
}
