/** Callers branch on the code, never on the wording. */
export type ErrorCode =
  | 'invalid-input'
  | 'not-found'
  | 'already-exists'
  | 'refused'
  | 'missing-program'
  | 'missing-keys'
  | 'unreachable'
  | 'forbidden'
  | 'host-key-changed'
  | 'lost-race'
  | 'merge-conflict'
  | 'broken-repo'
  | 'newer-format'
  | 'unhealthy'
  | 'program-failed'
  | 'timeout'
  | 'cancelled';

/** A failure that the user can act on: `message` names the cause and `hint` the next step. */
export class PcloudError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly hint: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export function hasCode(error: unknown, ...codes: ErrorCode[]): error is PcloudError {
  return error instanceof PcloudError && codes.includes(error.code);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
