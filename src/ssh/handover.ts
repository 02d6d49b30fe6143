import ssh2, { type ParsedKey } from 'ssh2';
import type { SshKeyPair } from '../model/git-server.ts';
import { handoverFrom, type Handover, type PublishedHostKey } from '../model/host-keys.ts';

/** Flux heeds only the first known key of each type, so it can trust two at once only if their types differ. */
export function generateSuccessor(hostKey: string): SshKeyPair {
  const comment = 'soft-serve';
  const pair = hostKey.startsWith('ssh-ed25519 ')
    ? ssh2.utils.generateKeyPairSync('ecdsa', { bits: 256, comment })
    : ssh2.utils.generateKeyPairSync('ed25519', { comment });
  return { privateKey: pair.private, publicKey: pair.public };
}

export function signHandover(current: SshKeyPair, successor: string): Handover {
  const key = ssh2.utils.parseKey(current.privateKey) as ParsedKey;
  return {
    from: current.publicKey,
    to: successor,
    signature: key.sign(statement(successor)).toString('base64'),
  };
}

/** Whether every key that `published` makes a machine accept is `pinned`, or is vouched for by it. */
export function followsFrom(pinned: string, published: PublishedHostKey): boolean {
  const line = [pinned];
  for (let step = handoverFrom(pinned, published); step; step = handoverFrom(step.to, published)) {
    if (!isSigned(step) || line.includes(step.to)) return false;
    line.push(step.to);
  }
  return line.includes(published.hostKey);
}

function isSigned({ from, to, signature }: Handover): boolean {
  const key = ssh2.utils.parseKey(from);
  // A failure can come back as an Error, which the library's types leave out.
  const verdict: unknown =
    !(key instanceof Error) && key.verify(statement(to), Buffer.from(signature, 'base64'));
  return verdict === true;
}

function statement(successor: string): Buffer {
  return Buffer.from(`pcloud: the next host key of this git server is\n${successor}\n`);
}
