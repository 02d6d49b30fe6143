import { mkdir, mkdtemp, readFile, rename, rm, symlink, writeFile } from 'node:fs/promises';
import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { messageOf, PcloudError } from '../model/errors.ts';
import type { PlatformKeys } from '../model/keys.ts';
import { keyFolder } from './folders.ts';

const fileNames = {
  sshPrivate: 'operator_key',
  sshPublic: 'operator_key.pub',
  age: 'operator.agekey',
  recovery: 'recovery.agekey',
  hostKey: 'host_key.pub',
  knownHosts: 'known_hosts',
  /** The public half of a colleague's key that only an agent holds. */
  agentKey: 'agent_key.pub',
  /** Only until the cluster and the repo hold them. */
  platform: 'platform-keys.json',
};

export type KeyFile = keyof typeof fileNames;

/** An operator's keys for one cluster, in a folder that only they can read. */
export class Keyring {
  readonly folder: string;

  constructor(clusterId: string) {
    this.folder = keyFolder(clusterId);
  }

  path(file: KeyFile): string {
    return join(this.folder, fileNames[file]);
  }

  has(file: KeyFile): boolean {
    return existsSync(this.path(file));
  }

  async read(file: KeyFile): Promise<string> {
    try {
      return (await readFile(this.path(file), 'utf8')).trim();
    } catch (error) {
      throw new PcloudError(
        'missing-keys',
        `this machine lacks a key of the cluster: ${messageOf(error)}`,
        `Copy the folder ${this.folder} from the machine that ran \`pcloud bootstrap\`, or from your backup.`,
      );
    }
  }

  async platformKeys(): Promise<PlatformKeys> {
    return JSON.parse(await this.read('platform')) as PlatformKeys;
  }

  /** All files appear at once or not at all, and never over a folder that holds keys. */
  async create(files: Partial<Record<KeyFile, string | { linkTo: string }>>): Promise<void> {
    await mkdir(dirname(this.folder), { recursive: true, mode: 0o700 });
    const scratch = await mkdtemp(`${this.folder}.partial-`);
    try {
      for (const [file, content] of Object.entries(files)) {
        const path = join(scratch, fileNames[file as KeyFile]);
        if (typeof content === 'string') await writeKey(path, content);
        else await symlink(resolve(content.linkTo), path);
      }
      await rename(scratch, this.folder);
    } finally {
      await rm(scratch, { recursive: true, force: true });
    }
  }

  write(file: 'knownHosts' | 'agentKey', content: string): Promise<void> {
    return writeKey(this.path(file), content);
  }

  forget(file: 'platform'): Promise<void> {
    return rm(this.path(file), { force: true });
  }
}

function writeKey(path: string, content: string): Promise<void> {
  return writeFile(path, `${content.trim()}\n`, { mode: 0o600, flush: true });
}
