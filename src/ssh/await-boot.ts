import pRetry from 'p-retry';
import { hasCode } from '../model/errors.ts';

const portMs = 5 * 60_000;
const loginMs = 30_000;

/** Tries a host that may still be booting: first until its port answers, then until it takes the login. */
export function awaitBoot<T>(
  logIn: () => Promise<T>,
  signal: AbortSignal,
  onStatus?: (status: string) => void,
): Promise<T> {
  const untilPortAnswers = (): Promise<T> =>
    pRetry(logIn, {
      retries: Infinity,
      minTimeout: 250,
      maxTimeout: 2_000,
      maxRetryTime: portMs,
      signal,
      shouldRetry: ({ error }) => hasCode(error, 'unreachable'),
      onFailedAttempt: ({ error }) => onStatus?.(`waiting for it to boot: ${error.message}`),
    });
  // sshd and fail2ban shut out an address that fails to log in often, so these tries thin out fast.
  let firstRefusal: number | undefined;
  return pRetry(untilPortAnswers, {
    retries: Infinity,
    minTimeout: 1_000,
    factor: 3,
    signal,
    shouldRetry: ({ error }) =>
      hasCode(error, 'forbidden') && performance.now() - (firstRefusal ??= performance.now()) < loginMs,
  });
}
