import { messageOf, PcloudError } from '../../model/errors.ts';
import type { Job } from '../job.ts';
import { damaged } from './archive.ts';
import { summaryOf, type BackupSummary } from './backup.ts';
import { localKeys, readKeyFile } from './local-keys.ts';
import { objectsOf, openBackup, platformIn } from './open-backup.ts';

/** Needs no cluster. Without `keyFile` it tries the keys on this machine. */
export async function verifyBackup(job: Job, file: string, keyFile?: string): Promise<BackupSummary> {
  const identities = keyFile === undefined ? await localKeys() : await readKeyFile(keyFile);
  if (identities.length === 0) {
    throw new PcloudError(
      'missing-keys',
      'this machine has no keys',
      'Give the recovery key with --key FILE.',
    );
  }
  const backup = await openBackup(job, file, identities);
  const { manifest } = backup;
  for (const { name, refs } of manifest.repos) {
    job.signal.throwIfAborted();
    try {
      const objects = await objectsOf(backup, name);
      for (const [ref, id] of Object.entries(refs)) {
        if (ref.startsWith('refs/heads/')) await objects!.tree((await objects!.commit(id)).tree);
      }
    } catch (error) {
      throw damaged(file, `the repo ${name} cannot be read: ${messageOf(error)}`);
    }
  }
  await platformIn(backup, identities);
  return summaryOf(file, manifest);
}
