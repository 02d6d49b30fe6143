import { hasCode, PcloudError } from '../../model/errors.ts';
import { SoftServe } from '../../soft-serve/soft-serve.ts';
import type { Identity } from '../../ssh/identity.ts';
import { fingerprint } from '../../ssh/keys.ts';
import type { Session } from '../session.ts';

/** Whom the git server takes this key for, on a connection of its own. */
async function userOf({ connection }: Session, identity: Identity): Promise<string | undefined> {
  const other = connection.with({ identity });
  try {
    return (await new SoftServe(other).whoami()).name;
  } catch (error) {
    if (hasCode(error, 'forbidden')) return undefined;
    throw error;
  } finally {
    other.close();
  }
}

export async function proveLogin(session: Session, identity: Identity, user: string): Promise<void> {
  if ((await userOf(session, identity)) === user) return;
  throw new PcloudError(
    'program-failed',
    `the git server does not accept the new key ${fingerprint(identity.publicKey)} of ${user}`,
    "No key was revoked. Read the soft-serve pod's log, then run the command again.",
  );
}

export async function proveRefused(session: Session, identity: Identity): Promise<void> {
  const user = await userOf(session, identity);
  if (user === undefined) return;
  throw new PcloudError(
    'program-failed',
    `the git server still accepts the old key ${fingerprint(identity.publicKey)}, as ${user}`,
    `Someone has put it there. Remove it with \`user remove-pubkey ${user} KEY\` over SSH, and run the command again.`,
  );
}
