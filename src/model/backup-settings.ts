import { Type, type Static } from '@sinclair/typebox';
import { closedObject } from './schema-parts.ts';

// Longhorn's chart writes the URL into YAML unquoted, so it gets no room for anything but a URL.
const host = '[A-Za-z0-9][A-Za-z0-9.-]*';
const path = '(/[A-Za-z0-9._~+-]+)*/?';
const targetForms = [
  `s3://[a-z0-9][a-z0-9.-]*@[A-Za-z0-9-]+(?=/)${path}`,
  `nfs://${host}:(?=/)${path}`,
  `cifs://${host}/[A-Za-z0-9._-]+\\$?${path}`,
];

export const defaultBackupSchedule = '0 3 * * *';
export const defaultBackupsKept = 14;

export const backupSettingsSchema = closedObject(
  {
    target: Type.Optional(
      Type.String({
        description: 'Where Longhorn sends its backups: S3, NFS or SMB. Without it, it makes none.',
        pattern: `^(${targetForms.join('|')})$`,
        patternErrorMessage: 'must be s3://BUCKET@REGION/PATH, nfs://HOST:/PATH or cifs://HOST/SHARE',
        maxLength: 500,
      }),
    ),
    schedule: Type.Optional(
      Type.String({
        description: `When, as five cron fields. Default: ${defaultBackupSchedule}.`,
        maxLength: 200,
      }),
    ),
    keep: Type.Optional(
      Type.Integer({
        description: `Backups to keep of each volume. Default: ${defaultBackupsKept}.`,
        minimum: 1,
        maximum: 100,
      }),
    ),
  },
  { description: 'Backups of the data on the volumes.' },
);

const field = Type.Optional(Type.String({ minLength: 1 }));

/** The file that `--backup-credentials-file` names. */
export const backupLoginSchema = closedObject({
  accessKeyId: field,
  secretAccessKey: field,
  endpoint: Type.Optional(Type.String({ pattern: '^https?://\\S+$' })),
  caCertificate: field,
  username: field,
  password: field,
});

export type BackupLogin = Static<typeof backupLoginSchema>;
