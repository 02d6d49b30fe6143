import type { BackupLogin } from '../../model/backup-settings.ts';
import { PcloudError } from '../../model/errors.ts';
import { longhornNamespace } from '../../model/longhorn.ts';
import type { SecretManifest } from '../../model/objects.ts';
import type { Platform } from '../platform/state.ts';
import { listIn, unlistIn } from '../resource-lists.ts';
import { backupLoginName, needsLogin } from './schedule.ts';

const folder = 'infrastructure/longhorn/manifests';
const file = 'backup-target.sops.yaml';

/** The key under which Longhorn reads each field. */
const secretKeys: Record<keyof BackupLogin, string> = {
  accessKeyId: 'AWS_ACCESS_KEY_ID',
  secretAccessKey: 'AWS_SECRET_ACCESS_KEY',
  endpoint: 'AWS_ENDPOINTS',
  caCertificate: 'AWS_CERT',
  username: 'CIFS_USERNAME',
  password: 'CIFS_PASSWORD',
};

export function backupLoginSecret(login: BackupLogin): SecretManifest {
  // Longhorn refuses a value with white space at either end.
  const entries = Object.entries(login).map(([key, value]) => [
    secretKeys[key as keyof BackupLogin],
    value.trim(),
  ]);
  return {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: backupLoginName, namespace: longhornNamespace },
    type: 'Opaque',
    stringData: Object.fromEntries(entries) as Record<string, string>,
  };
}

/** The login that goes with `target`: the one that is given, or else the one that is kept. */
export function loginFor(
  target: string | undefined,
  given: SecretManifest | undefined,
  kept?: SecretManifest,
): SecretManifest | undefined {
  if (!needsLogin(target)) {
    if (!given) return undefined;
    const cause = `credentials were given, but ${target ? 'an NFS target takes none' : 'there is no backup target'}`;
    throw new PcloudError(
      'invalid-input',
      cause,
      'Leave out --backup-credentials-file, or name an S3 or SMB target.',
    );
  }
  const login = given ?? kept;
  const fields = target!.startsWith('s3:')
    ? (['accessKeyId', 'secretAccessKey'] as const)
    : (['username', 'password'] as const);
  if (fields.every((field) => login?.stringData[secretKeys[field]])) return login;
  throw new PcloudError(
    'invalid-input',
    `the backup target ${target} needs ${fields.join(' and ')}`,
    'Put them in a YAML file, and give it with --backup-credentials-file FILE (- is standard input).',
  );
}

/** Leaves in the draft the login that the settings need, and no other. */
export async function writeBackupLogin(
  { draft, cluster }: Platform,
  given?: SecretManifest,
): Promise<SecretManifest | undefined> {
  const path = `${folder}/${file}`;
  const target = cluster.settings.backups?.target;
  const login = loginFor(
    target,
    given,
    needsLogin(target) && !given ? await draft.readSecret(path) : undefined,
  );
  if (given) {
    await draft.writeSecret(path, given);
    await listIn(draft, folder, [file]);
  } else if (!login && (await draft.exists(path))) {
    await draft.remove(path);
    await unlistIn(draft, folder, [file]);
  }
  return login;
}
