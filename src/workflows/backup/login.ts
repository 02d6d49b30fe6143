import { readUserFile } from '../../formats/user-file.ts';
import { backupLoginSchema, type BackupLogin } from '../../model/backup-settings.ts';
import { PcloudError } from '../../model/errors.ts';
import type { SecretManifest } from '../../model/objects.ts';
import { backupLoginSecret } from '../../plan/backup/login.ts';
import { readNamedFile } from '../../store/user-files.ts';

export async function readBackupLogin(file: string | undefined): Promise<SecretManifest | undefined> {
  if (file === undefined) return undefined;
  const bytes = await readNamedFile(file);
  try {
    return backupLoginSecret(readUserFile(file, bytes, backupLoginSchema) as BackupLogin);
  } catch {
    // The reader's own error may quote the file.
    throw new PcloudError(
      'invalid-input',
      `${file === '-' ? 'standard input' : file} does not hold the credentials of a backup target`,
      'Write YAML with username and password for SMB, or for S3 with accessKeyId, secretAccessKey and, if ' +
        'needed, endpoint (a URL) and caCertificate. Put each value in single quotes.',
    );
  }
}
