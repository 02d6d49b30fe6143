import { copyFileSync, cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, it, vi } from 'vitest';

const root = mkdtempSync(join(tmpdir(), 'pcloud-output-'));
vi.stubEnv('XDG_CONFIG_HOME', root);
const { keyFolder } = await import('../../../../src/store/folders.ts');
const { claimOutput } = await import('../../../../src/workflows/backup/output-file.ts');
const { readArchive } = await import('../../../../src/workflows/backup/archive.ts');
const { readKeyFile } = await import('../../../../src/workflows/backup/local-keys.ts');

const fixture = (name: string) => join(import.meta.dirname, '../../../fixtures/format-1', name);
const job: any = { signal: new AbortController().signal, defer: () => {} };

afterAll(() => rmSync(root, { recursive: true }));

describe.runIf(keyFolder('').startsWith(root))("a backup's file", () => {
  it('replaces only a backup of the same cluster', async () => {
    const file = join(root, 'home.age');
    copyFileSync(fixture('backup.age'), file);
    const { id } = (await readArchive(file, await readKeyFile(fixture('test-only.agekey')), job)).cluster;
    await expect(claimOutput(job, file, id)).rejects.toThrow('not a backup that this machine can read');

    cpSync(fixture('test-only.agekey'), join(keyFolder(id), 'recovery.agekey'));
    await expect(claimOutput(job, file, 'its-successor')).rejects.toThrow('another cluster, test-only');
    await expect(claimOutput(job, file, id)).resolves.toHaveProperty('write');
  });

  it('may be new or empty, and nothing else', async () => {
    const file = join(root, 'notes');
    await expect(claimOutput(job, file, 'id')).resolves.toHaveProperty('write');
    writeFileSync(file, '');
    await expect(claimOutput(job, file, 'id')).resolves.toHaveProperty('write');
    writeFileSync(file, 'my notes');
    for (const path of [file, root])
      await expect(claimOutput(job, path, 'id')).rejects.toThrow('is not a backup');
  });
});
