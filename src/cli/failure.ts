import { hasCode, messageOf, PcloudError } from '../model/errors.ts';
import { paint, printNote } from './output.ts';

/** Prints what failed and what to do next, and returns the exit code. */
export function reportFailure(error: unknown, verbose: boolean): number {
  const hint =
    error instanceof PcloudError ? error.hint : 'This is unexpected. Add --verbose to see where it happened.';
  const trace = verbose && error instanceof Error ? [error.stack] : [];
  printNote(`${paint('red', '✗')} ${[messageOf(error), hint, ...trace].join('\n').replaceAll('\n', '\n  ')}`);
  return hasCode(error, 'cancelled') ? 130 : Number(process.exitCode ?? 1);
}
