import { createPrivateKey } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import ssh2, { type BaseAgent, type ParsedKey } from 'ssh2';
import { messageOf, PcloudError } from '../model/errors.ts';
import { agentHolding } from './agent.ts';
import { parsePublicKey, publicHalf, publicKeyFromWire } from './keys.ts';

export interface Identity {
  /** `TYPE BASE64`. */
  publicKey: string;
  /** A function, so that printing an identity shows no private key. */
  login(): { type: 'publickey'; key: ParsedKey } | { type: 'agent'; agent: BaseAgent };
}

export interface IdentityFiles {
  privateKeyPath?: string;
  publicKeyPath?: string;
  askPassphrase: (path: string) => Promise<string>;
}

const passphraseAttempts = 3;

export function identityFromKey(privateKey: string): Identity {
  return keyIdentity(ssh2.utils.parseKey(privateKey), 'the stored SSH key');
}

export async function loadIdentity(files: IdentityFiles): Promise<Identity> {
  const { privateKeyPath, publicKeyPath, askPassphrase } = files;
  const path = privateKeyPath ?? publicKeyPath;
  if (path === undefined) {
    throw new PcloudError('missing-keys', 'no SSH key was given', 'Name a private or a public key file.');
  }
  const expected = publicKeyPath && parsePublicKey(await readKeyFile(publicKeyPath), publicKeyPath);
  const identity = await openKeyFile(path, askPassphrase);
  if (expected && expected !== identity.publicKey) {
    throw new PcloudError(
      'invalid-input',
      `${publicKeyPath} is not the public half of ${privateKeyPath ?? 'the private key beside it'}`,
      'Give both halves of one key, or only the private half.',
    );
  }
  return identity;
}

/** What a key file gives away without its passphrase. Undefined for a file that holds no usable key. */
export async function peekAtKeyFile(
  path: string,
): Promise<{ publicKey?: string; locked: boolean } | undefined> {
  const text = await readKeyFile(path);
  const key = parseKeyFile(text);
  if (isLocked(text, key)) return { publicKey: await publicHalfOfLocked(text, path), locked: true };
  return key instanceof Error ? undefined : { publicKey: publicHalf(key), locked: false };
}

function isLocked(text: string, key: ParsedKey | Error): boolean {
  return key instanceof Error && (text.includes('ENCRYPTED') || /no passphrase/.test(key.message));
}

async function openKeyFile(path: string, ask: IdentityFiles['askPassphrase']): Promise<Identity> {
  const text = await readKeyFile(path);
  const key = parseKeyFile(text);
  if (isLocked(text, key)) return unlock(text, path, ask);
  if (key instanceof Error || key.isPrivateKey()) return keyIdentity(key, path);

  const fromAgent = await agentIdentity(publicHalf(key));
  if (fromAgent) return fromAgent;
  const privatePath = path.replace(/\.pub$/, '');
  if (privatePath !== path && existsSync(privatePath)) return openKeyFile(privatePath, ask);
  throw new PcloudError(
    'missing-keys',
    `${path} is a public key, and no SSH agent holds its private half`,
    'Load the key with ssh-add, or give the private key file.',
  );
}

async function unlock(text: string, path: string, ask: IdentityFiles['askPassphrase']): Promise<Identity> {
  const publicKey = await publicHalfOfLocked(text, path);
  const fromAgent = publicKey && (await agentIdentity(publicKey));
  if (fromAgent) return fromAgent;
  for (let attempt = 0; attempt < passphraseAttempts; attempt++) {
    const key = parseKeyFile(text, await ask(path));
    if (!(key instanceof Error)) return keyIdentity(key, path);
  }
  throw new PcloudError(
    'invalid-input',
    `the passphrase does not open ${path}`,
    'Try again, or load the key with ssh-add.',
  );
}

function parseKeyFile(text: string, passphrase?: string): ParsedKey | Error {
  if (!/^-----BEGIN (ENCRYPTED )?PRIVATE KEY/.test(text)) return ssh2.utils.parseKey(text, passphrase);
  // ssh reads PKCS #8, but ssh2 only the older PEM formats.
  try {
    const key = createPrivateKey({ key: text, passphrase: passphrase ?? '' });
    const type = key.asymmetricKeyType === 'rsa' ? 'pkcs1' : 'sec1';
    return ssh2.utils.parseKey(key.export({ type, format: 'pem' }));
  } catch (error) {
    return error as Error;
  }
}

/** OpenSSH's own format leaves the public half unencrypted (PROTOCOL.key); older ones need the .pub file. */
async function publicHalfOfLocked(text: string, path: string): Promise<string | undefined> {
  const body = /^-----BEGIN OPENSSH PRIVATE KEY-----([^-]+)/.exec(text)?.[1];
  if (!body) {
    const beside = `${path}.pub`;
    return existsSync(beside) ? parsePublicKey(await readKeyFile(beside), beside) : undefined;
  }
  const bytes = Buffer.from(body, 'base64');
  const skipField = (offset: number): number => offset + 4 + bytes.readUInt32BE(offset);
  const keyCount = skipField(skipField(skipField('openssh-key-v1\0'.length)));
  const firstKey = keyCount + 4;
  return publicKeyFromWire(bytes.subarray(firstKey + 4, skipField(firstKey)));
}

async function agentIdentity(publicKey: string): Promise<Identity | undefined> {
  const agent = await agentHolding(publicKey);
  return agent && { publicKey, login: () => ({ type: 'agent', agent }) };
}

function keyIdentity(key: ParsedKey | Error, source: string): Identity {
  if (key instanceof Error || !key.isPrivateKey()) {
    throw new PcloudError(
      'invalid-input',
      `${source} is not an ed25519, ECDSA or RSA key in OpenSSH or PEM format`,
      'Convert it with `ssh-keygen -p -f FILE`, or make a new one with `ssh-keygen -t ed25519`.',
    );
  }
  return { publicKey: publicHalf(key), login: () => ({ type: 'publickey', key }) };
}

async function readKeyFile(path: string): Promise<string> {
  try {
    return (await readFile(path, 'utf8')).trim();
  } catch (error) {
    throw new PcloudError(
      'invalid-input',
      `cannot read the SSH key ${path}: ${messageOf(error)}`,
      'Check the path and its permissions.',
    );
  }
}
