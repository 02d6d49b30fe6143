import pRetry from 'p-retry';
import { hasCode } from '../model/errors.ts';
import type { SshConnection } from '../ssh/connection.ts';
import { Contention } from './server-error.ts';

const contentionLimitMs = 30_000;
// Few, because a key that really has no access should hear so at once.
const forbiddenRetries = 3;

/** Runs `attempt` again while the server is down or busy. It must be safe to repeat from any point. */
export function withRetries<T>(connection: SshConnection, attempt: () => Promise<T>): Promise<T> {
  let downSince: number | undefined;
  let busySince: number | undefined;
  let forbidden = 0;
  return pRetry(attempt, {
    retries: Infinity,
    minTimeout: 25,
    maxTimeout: 1_000,
    randomize: true,
    signal: connection.signal,
    shouldRetry({ error }) {
      if (error instanceof Contention) {
        if (error.code === 'forbidden') return forbidden++ < forbiddenRetries;
        busySince ??= performance.now();
        return performance.now() - busySince < contentionLimitMs;
      }
      if (!hasCode(error, 'unreachable')) return false;
      downSince ??= performance.now();
      return performance.now() - downSince < connection.outageLimitMs;
    },
  });
}
