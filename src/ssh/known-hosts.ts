import { existsSync } from 'node:fs';
import { appendFile, mkdir, readFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { ServerHostKeyAlgorithm } from 'ssh2';
import { PcloudError } from '../model/errors.ts';
import type { HostConfig } from './host-config.ts';
import { fingerprint } from './keys.ts';
import { askOpenSsh } from './openssh.ts';
import { quoteWords } from './quote.ts';

export interface KnownKey {
  file: string;
  marker?: string;
  /** `TYPE BASE64`. */
  key: string;
}

const algorithms: ServerHostKeyAlgorithm[] = [
  'ssh-ed25519',
  'ecdsa-sha2-nistp256',
  'ecdsa-sha2-nistp384',
  'ecdsa-sha2-nistp521',
  'rsa-sha2-512',
  'rsa-sha2-256',
];

/** `ssh-keygen -F` knows hashed names, patterns and markers. */
export async function knownKeysOf(config: HostConfig): Promise<KnownKey[]> {
  const files = [...config.userKnownHosts, ...config.globalKnownHosts].filter((file) => existsSync(file));
  const found = files.map(async (file) => {
    const { failed, stdout, stderr } = await askOpenSsh('ssh-keygen', ['-F', config.knownAs, '-f', file]);
    // Finding nothing fails too, but silently. A file that cannot be read must not make a known host new.
    if (failed && /^(Cannot|hostkeys_foreach|do_known_hosts)/m.test(stderr)) {
      throw new PcloudError('invalid-input', `cannot read ${file}: ${stderr}`, 'Check its permissions.');
    }
    return [...stdout.matchAll(/^\s*(?:(@\S+)\s+)?[^#\s]\S*\s+(\S+)\s+(\S+)/gm)].map(
      ([, marker, type, base64]) => ({ file, marker, key: `${type} ${base64}` }),
    );
  });
  return (await Promise.all(found)).flat();
}

/** A host has keys of several types. Asking for a known type first keeps another from looking like a change. */
export function hostKeyAlgorithms(known: KnownKey[]): ServerHostKeyAlgorithm[] {
  const isKnown = (algorithm: string): boolean =>
    known.some(({ key, marker }) => !marker && key.startsWith(algorithm.replace(/^rsa-.*/, 'ssh-rsa')));
  return algorithms.toSorted((a, b) => Number(isKnown(b)) - Number(isKnown(a)));
}

/** Throws unless the key is the known one, or the host is new and may be pinned. */
export function judgeHostKey(config: HostConfig, known: KnownKey[], offered: string): 'known' | 'new' {
  const has = `${config.knownAs} has the host key ${fingerprint(offered)}`;
  const revoked = known.find(({ key, marker }) => marker === '@revoked' && key === offered);
  if (revoked) {
    throw new PcloudError(
      'host-key-changed',
      `${has}, which ${revoked.file} lists as revoked`,
      'Nothing was sent to it. Give the machine a new host key.',
    );
  }
  const pinned = known.filter(({ marker }) => !marker);
  if (pinned.some(({ key }) => key === offered)) return 'known';
  if (pinned[0]) {
    throw new PcloudError(
      'host-key-changed',
      `${has}, not the ${fingerprint(pinned[0].key)} that ${pinned[0].file} holds`,
      `Nothing was sent to it. If you reinstalled it, run: ssh-keygen ${quoteWords(['-R', config.knownAs, '-f', pinned[0].file])}`,
    );
  }
  const hasAuthority = known.some(({ marker }) => marker === '@cert-authority');
  if (config.acceptsNewKeys && !hasAuthority) return 'new';
  throw new PcloudError(
    'refused',
    `${has}, which is not pinned, and ${hasAuthority ? 'pcloud cannot check its host certificate' : 'StrictHostKeyChecking is on'}`,
    `If that is its key, add this line to your known_hosts: ${config.knownAs} ${offered}`,
  );
}

export async function pinHostKey(file: string, knownAs: string, key: string): Promise<void> {
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  const endsInLine = existsSync(file) && /[^\n]$/.test(await readFile(file, 'utf8'));
  await appendFile(file, `${endsInLine ? '\n' : ''}${knownAs} ${key}\n`, { mode: 0o600 });
}
