// The backup file: age around a tar of one git bundle per repo, and backup.json.
import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { create, Parser, type ReadEntry } from 'tar';
import { backupFormat, bundleName, manifestName, type BackupManifest } from '../../model/backup.ts';
import { messageOf, PcloudError } from '../../model/errors.ts';
import { decryptStream, encryptStream } from '../../secrets/age-stream.ts';

/** Where a repo's bundle is kept while in use. No name from a file or a server becomes a path. */
export function bundleIn(folder: string, repo: string): string {
  return placeOf(folder, bundleName(repo));
}

function placeOf(folder: string, entry: string): string {
  return join(folder, createHash('sha256').update(entry).digest('hex'));
}

/** `folder` holds the bundles. `file` must not exist. */
export async function writeArchive(
  file: string,
  { manifest, folder }: { manifest: BackupManifest; folder: string },
  recipients: string[],
  signal: AbortSignal,
): Promise<void> {
  await writeFile(placeOf(folder, manifestName), JSON.stringify(manifest, null, 2));
  const entries = [
    manifestName,
    ...manifest.repos.flatMap(({ name, sha256 }) => (sha256 ? bundleName(name) : [])),
  ];
  const names = new Map(entries.map((entry) => [placeOf('', entry), entry]));
  const tar = create(
    {
      cwd: folder,
      portable: true,
      maxReadSize: 2 ** 20,
      onWriteEntry: (entry) => (entry.path = names.get(entry.path)!),
    },
    [...names.keys()],
  );
  const output = createWriteStream(file, { flags: 'wx', mode: 0o600, flush: true });
  await pipeline(await encryptStream(recipients, tar), output, { signal });
}

/** Reads the file to its end and checks every bundle. With `folder`, it leaves the bundles there. */
export async function readArchive(
  file: string,
  identities: string[],
  { folder, signal }: { folder?: string; signal: AbortSignal },
): Promise<BackupManifest> {
  const sums = new Map<string, string>();
  let manifest: BackupManifest | undefined;

  async function take(entry: ReadEntry): Promise<void> {
    if (entry.path === manifestName) return void (manifest = JSON.parse(await text(entry)) as BackupManifest);
    const hash = createHash('sha256');
    async function* hashed(): AsyncGenerator<Buffer> {
      for await (const piece of entry) {
        hash.update(piece);
        yield piece;
      }
    }
    if (folder) await writeFile(placeOf(folder, entry.path), hashed());
    else for await (const piece of entry) hash.update(piece);
    sums.set(entry.path, hash.digest('hex'));
  }

  try {
    const plaintext = await decryptStream(identities, createReadStream(file));
    if (!plaintext) throw wrongKey(file);
    const taken: Promise<void>[] = [];
    const parser: Parser = new Parser({
      strict: true,
      onReadEntry: (entry) => taken.push(take(entry).catch((error: Error) => parser.abort(error))),
    });
    await pipeline(plaintext, parser as unknown as NodeJS.WritableStream, { signal });
    await Promise.all(taken);
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof PcloudError) throw error;
    // The library's own error quotes the file's first line, and the file may be a key.
    if (!(error as NodeJS.ErrnoException).syscall) throw damaged(file, 'it cannot be decrypted and unpacked');
    throw new PcloudError('invalid-input', `cannot read ${file}: ${messageOf(error)}`, 'Check the path.');
  }

  if (typeof manifest?.format !== 'number') throw damaged(file, `it has no ${manifestName}`);
  if (manifest.format > backupFormat) {
    const cause = `${file} has format ${manifest.format}, and this pcloud knows formats up to ${backupFormat}`;
    throw new PcloudError('newer-format', cause, 'Install a newer pcloud. Nothing was changed.');
  }
  const broken = manifest.repos.find(({ name, sha256 }) => sums.get(bundleName(name)) !== sha256);
  if (broken) throw damaged(file, `the repo ${broken.name} does not match its checksum`);
  return manifest;
}

export function damaged(file: string, reason: string): PcloudError {
  return new PcloudError(
    'invalid-input',
    `${file} is damaged, or is not a pcloud backup: ${reason}`,
    'Use another copy, or an earlier backup. Nothing was changed.',
  );
}

function wrongKey(file: string): PcloudError {
  return new PcloudError(
    'missing-keys',
    `the key does not open ${file}`,
    'Give --key the recovery key that the cluster had when the backup was made. Nothing was changed.',
  );
}
