import { existsSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { PcloudError } from '../../model/errors.ts';
import { agentHolding } from '../../ssh/agent.ts';
import type { Identity } from '../../ssh/identity.ts';
import { fingerprint } from '../../ssh/keys.ts';
import type { Keyring } from '../../store/keyring.ts';
import type { Job } from '../job.ts';
import { openSshKey } from '../operator.ts';

const hint = 'Name the key that you gave the operator in PCLOUD_SSH_KEY, or load it with ssh-add.';

/** A colleague's own SSH key, which must be one of `allowed`, and a file by which ssh finds it. */
export async function openOwnKey(
  job: Job,
  keyring: Keyring,
  allowed: string[],
): Promise<{ identity: Identity; keyPath: string }> {
  const keyPath =
    process.env.PCLOUD_SSH_KEY || (await inAgent(keyring, allowed)) || (await inSshFolder(allowed));
  if (!keyPath) throw new PcloudError('missing-keys', 'no SSH key here has access to the environment', hint);
  const identity = await openSshKey(job, { privateKeyPath: keyPath });
  if (allowed.includes(identity.publicKey)) return { identity, keyPath };
  throw new PcloudError(
    'missing-keys',
    `the SSH key ${keyPath} (${fingerprint(identity.publicKey)}) has no write access to the environment`,
    hint,
  );
}

async function inAgent(keyring: Keyring, allowed: string[]): Promise<string | undefined> {
  for (const key of allowed) {
    if (!(await agentHolding(key))) continue;
    await keyring.write('agentKey', key);
    return keyring.path('agentKey');
  }
  return undefined;
}

/** Goes by the public halves, so that no other key's passphrase is asked for. */
async function inSshFolder(allowed: string[]): Promise<string | undefined> {
  const folder = join(homedir(), '.ssh');
  const paths = (existsSync(folder) ? await readdir(folder) : []).map((name) => join(folder, name));
  const pairs = paths.filter((path) => paths.includes(`${path}.pub`));
  for (const path of pairs) {
    const publicKey = await readFile(`${path}.pub`, 'utf8');
    if (allowed.some((key) => publicKey.startsWith(key))) return path;
  }
  return ['id_ed25519', 'id_ecdsa', 'id_rsa']
    .map((name) => join(folder, name))
    .find((path) => paths.includes(path) && !pairs.includes(path));
}
