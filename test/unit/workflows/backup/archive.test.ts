import { createHash, randomBytes } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, it } from 'vitest';
import type { BackupManifest } from '../../../../src/model/backup.ts';
import { generateAgeKey } from '../../../../src/secrets/age.ts';
import { encryptStream } from '../../../../src/secrets/age-stream.ts';
import { bundleIn, readArchive, writeArchive } from '../../../../src/workflows/backup/archive.ts';

const root = mkdtempSync(join(tmpdir(), 'pcloud-archive-'));
const newFolder = () => mkdtempSync(join(root, 'folder-'));
const { signal } = new AbortController();
const key = await generateAgeKey();
const bundles = {
  pcloud: randomBytes(300_000),
  [`pcloud/${'long-'.repeat(40)}name`]: randomBytes(10),
  '../up': randomBytes(1),
};

afterAll(() => rmSync(root, { recursive: true }));

async function archive(change: (manifest: BackupManifest) => unknown = () => {}) {
  const folder = newFolder();
  const repos = Object.entries(bundles).map(([name, bytes]) => {
    writeFileSync(bundleIn(folder, name), bytes);
    return { name, refs: {}, collaborators: [], sha256: createHash('sha256').update(bytes).digest('hex') };
  });
  const manifest = {
    format: 1,
    made: '2026-03-14T09:30:00Z',
    cluster: { id: 'id', name: 'home', repo: 'pcloud', branch: 'main' },
    repos: [...repos, { name: 'empty', refs: {}, collaborators: [] }],
    users: [],
    claims: [],
  };
  change(manifest);
  const file = join(folder, 'backup.age');
  await writeArchive(file, { manifest, folder }, [key.recipient], signal);
  return { file, manifest };
}

describe('a backup file', () => {
  it('gives back every bundle, whatever its name', async () => {
    const { file, manifest } = await archive();
    const folder = newFolder();
    expect(await readArchive(file, [key.identity], { folder, signal })).toEqual(manifest);
    for (const [name, bytes] of Object.entries(bundles))
      expect(readFileSync(bundleIn(folder, name)).equals(bytes)).toBe(true);
  });

  it('tells a wrong key from a missing file', async () => {
    const { file } = await archive();
    await expect(readArchive(file, [(await generateAgeKey()).identity], { signal })).rejects.toThrow(
      'does not open',
    );
    await expect(readArchive(`${file}.gone`, [key.identity], { signal })).rejects.toThrow('cannot read');
  });

  it('is not quoted in the error when it turns out to be a key', async () => {
    const file = join(newFolder(), 'recovery.agekey');
    writeFileSync(file, `${key.identity}\n`);
    await expect(readArchive(file, [key.identity], { signal })).rejects.toThrow(
      /^(?!.*AGE-SECRET).*not a pcloud backup/,
    );
  });

  it('is refused after any cut or changed byte', async () => {
    const { file } = await archive();
    const whole = readFileSync(file);
    const header = whole.indexOf('\n', whole.indexOf('\n--- ') + 1) + 1 + 16;
    const places = [
      0,
      10,
      header - 20,
      header,
      header + 65_552,
      header + 2 * 65_552,
      200_000,
      whole.length - 1,
    ];
    for (const at of places) {
      const changed = Buffer.from(whole);
      changed[at]! ^= 1;
      for (const bytes of [changed, whole.subarray(0, at)]) {
        writeFileSync(file, bytes);
        await expect(readArchive(file, [key.identity], { folder: newFolder(), signal })).rejects.toThrow(
          'damaged',
        );
      }
    }
  });

  it('is refused when it is some other age file, a bundle differs, or the format is newer', async () => {
    const other = join(newFolder(), 'other.age');
    async function* letter() {
      yield randomBytes(5000);
    }
    const pieces = [];
    for await (const piece of await encryptStream([key.recipient], letter())) pieces.push(piece);
    writeFileSync(other, Buffer.concat(pieces));
    const read = (file: string) => readArchive(file, [key.identity], { signal });
    await expect(read(other)).rejects.toThrow('not a pcloud backup');
    await expect(read((await archive(({ repos }) => (repos[0]!.sha256 = '0'))).file)).rejects.toThrow(
      'checksum',
    );
    await expect(read((await archive((manifest) => manifest.format++)).file)).rejects.toThrow('format 2');
  });
});
