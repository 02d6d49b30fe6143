import { createHash } from 'node:crypto';
import ssh2, { type ParsedKey } from 'ssh2';
import { PcloudError } from '../model/errors.ts';
import type { GitAddress, SshKeyPair } from '../model/git-server.ts';

export function generateSshKey(comment: string): SshKeyPair {
  const pair = ssh2.utils.generateKeyPairSync('ed25519', { comment });
  return { privateKey: pair.private, publicKey: pair.public };
}

/** Gives `TYPE BASE64`, the form in which keys are compared. `source` names the text in an error. */
export function parsePublicKey(text: string, source = 'the key'): string {
  const line = text.trim();
  const key = line.includes('\n') ? undefined : ssh2.utils.parseKey(line);
  if (!key || key instanceof Error || key.isPrivateKey() || key.type === 'ssh-dss') {
    throw new PcloudError(
      'invalid-input',
      `${source} is not one ed25519, ECDSA or RSA public key`,
      'Give the single line of a .pub file, such as ~/.ssh/id_ed25519.pub.',
    );
  }
  return publicHalf(key);
}

export function publicHalf(key: ParsedKey): string {
  return publicKeyFromWire(key.getPublicSSH());
}

/** In SSH's wire format a key starts with its type, after the type's length. */
export function publicKeyFromWire(wire: Buffer): string {
  return `${wire.toString('ascii', 4, 4 + wire.readUInt32BE())} ${wire.toString('base64')}`;
}

/** As `ssh-keygen -l` prints it. */
export function fingerprint(publicKey: string): string {
  const hash = createHash('sha256').update(publicKey.split(' ')[1] ?? '', 'base64');
  return `SHA256:${hash.digest('base64').replace(/=+$/, '')}`;
}

/** Two lines while the server changes its key. */
export function knownHostsLine({ host, port, hostKey, nextHostKey }: GitAddress): string {
  return (nextHostKey ? [hostKey, nextHostKey] : [hostKey])
    .map((key) => `${port === 22 ? host : `[${host}]:${port}`} ${parsePublicKey(key, 'the host key')}`)
    .join('\n');
}
