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
  /** The value at fault, written as for `--set`, so that a form can point at it. */
  readonly field?: string;

  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly hint: string,
    options?: ErrorOptions & { field?: string },
  ) {
    super(message, options);
    this.field = options?.field;
  }
}

export function hasCode(error: unknown, ...codes: ErrorCode[]): error is PcloudError {
  return error instanceof PcloudError && codes.includes(error.code);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
