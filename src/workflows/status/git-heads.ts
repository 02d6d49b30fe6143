import { setTimeout as sleep } from 'node:timers/promises';
import { PcloudError } from '../../model/errors.ts';
import type { SshConnection } from '../../ssh/connection.ts';
import type { Target } from './target.ts';

export interface GitAnswer {
  /** By repo. */
  heads: Map<string, string>;
  /** Why the first repo could not be read. */
  failure?: PcloudError;
}

/** How much longer than the cluster the git server may take. A dead address says nothing for far longer. */
const GRACE_MS = 2_000;

/**
 * Starts asking for the head of each repo: once, and with no download. Call the result when all else has been
 * read; it gives what has arrived shortly after that.
 */
export function askForHeads(target: Target, repos: Promise<string[]>): () => Promise<GitAnswer> {
  const heads = new Map<string, string>();
  // The log-in runs beside the lists, but no passphrase is asked for an environment that does not exist.
  const opening = target.environment ? repos.then(target.git) : target.git();
  const asking = (async () => {
    const connection = await opening;
    connection.warmUp();
    const { Exchange } = await import('../../git/protocol.ts');
    const ask = async (name: string): Promise<void> => {
      const exchange = await Exchange.open({ connection, name, branch: target.marker.branch }, 'read');
      exchange.decline();
      if (exchange.head) heads.set(name, exchange.head);
    };
    const [first] = await Promise.allSettled((await repos).map(ask));
    if (first?.status === 'rejected') throw first.reason;
  })();
  // The caller meets a failure of `repos` by itself.
  void Promise.allSettled([repos, asking]);

  return async () => {
    try {
      // Opening may ask for a passphrase, which is not the server's time.
      const connection = await opening;
      const isDone = await Promise.race([asking.then(() => true), sleep(GRACE_MS, false, { ref: false })]);
      return isDone || heads.size > 0 ? { heads } : { heads, failure: silence(connection) };
    } catch (error) {
      target.kube.signal.throwIfAborted();
      if (error instanceof PcloudError) return { heads, failure: error };
      throw error;
    }
  };
}

function silence({ address }: SshConnection): PcloudError {
  return new PcloudError(
    'unreachable',
    `the git server at ${address.host} port ${address.port} does not answer`,
    'Check that this machine can reach that address and that the soft-serve pod runs.',
  );
}
