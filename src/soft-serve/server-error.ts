import { PcloudError } from '../model/errors.ts';
import type { SshConnection } from '../ssh/connection.ts';
import { fingerprint } from '../ssh/keys.ts';

/** A failure that another writer can cause, and that is real only if it lasts. */
export class Contention extends PcloudError {}

/** Explains what the server wrote to stderr when asked to do `action`. */
export function serverError(connection: SshConnection, action: string, stderr: string): PcloudError {
  const reason = stderr.replace(/^Error: /gm, '').trim() || 'no reason given';
  const message = `the git server could not ${action}: ${reason}`;
  // When its database is too busy to look the caller up, the server treats the caller as anonymous.
  if (/unauthorized|not authorized|user not found/.test(reason)) {
    const key = fingerprint(connection.identity.publicKey);
    return new Contention('forbidden', message, `Ask an operator to give the key ${key} access.`);
  }
  if (/invalid repo|repository not found/.test(reason)) {
    return new PcloudError('not-found', message, 'Check the name, and that this is the right cluster.');
  }
  const Failure = /database is locked|something went wrong/.test(reason) ? Contention : PcloudError;
  return new Failure('program-failed', message, "Read the soft-serve pod's log, then run the command again.");
}
