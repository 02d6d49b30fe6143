// A backup target is a folder of the lab: `nas/HOST/PATH`, or `nas/BUCKET/PATH`. It answers if the first part exists.
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Launch } from '../image.ts';
import { namespaceOf } from './workloads.ts';

const loginKeys = {
  's3:': ['AWS_ACCESS_KEY_ID', 'AWS_SECRET_ACCESS_KEY'],
  'cifs:': ['CIFS_USERNAME', 'CIFS_PASSWORD'],
};

export type BackupStore = Awaited<ReturnType<typeof openStore>>;

/** Throws what Longhorn would report of a target that it cannot use. */
export async function openStore(launch: Launch, target?: any) {
  const namespace = namespaceOf(launch);
  const { spec } = target ?? (await launch.api.get('BackupTarget', { name: 'default', namespace }));
  const { backupTargetURL: url, credentialSecret: name } = spec;
  if (!url) throw new Error('backup target URL is empty');
  const { protocol, username, hostname, pathname } = new URL(url);
  const server = join(launch.paths.folder, 'nas', protocol === 's3:' ? username : hostname);
  const secret = name && (await launch.api.get('Secret', { name, namespace }));
  if (!existsSync(server) || loginKeys[protocol]?.some((key) => !secret?.data?.[key]))
    throw new Error(`failed to list system backups in ${url}: cannot connect`);

  const root = join(server, pathname, 'backupstore', 'volumes');
  const namesIn = (folder: string) => (existsSync(folder) ? readdirSync(folder) : []);
  const place = (volume: string, backup: string) => join(root, volume, backup);
  return {
    volumes: () => namesIn(root),
    /** Each as the status of its Backup, oldest first. */
    backupsOf: (volume: string): any[] =>
      namesIn(join(root, volume))
        .filter((file) => file.endsWith('.cfg'))
        .map((file) => JSON.parse(readFileSync(join(root, volume, file), 'utf8')))
        .map(({ name, order, ...status }) => ({
          name,
          order,
          status: { ...status, url: `${url}?backup=${name}&volume=${volume}` },
        }))
        .sort((a, b) => a.order - b.order),
    write(volume: string, backup: string, status: object) {
      mkdirSync(join(launch.paths.volumes, volume), { recursive: true });
      cpSync(join(launch.paths.volumes, volume), place(volume, backup), { recursive: true });
      writeFileSync(
        `${place(volume, backup)}.cfg`,
        JSON.stringify({ name: backup, order: Date.now(), ...status }),
      );
    },
    read: (volume: string, backup: string, into: string) =>
      cpSync(place(volume, backup), into, { recursive: true }),
    remove(volume: string, backup: string) {
      for (const suffix of ['.cfg', ''])
        rmSync(place(volume, backup) + suffix, { recursive: true, force: true });
    },
  };
}

export function decodeBackupUrl(url: string) {
  const { searchParams } = new URL(url);
  return { volume: searchParams.get('volume')!, backup: searchParams.get('backup')! };
}
