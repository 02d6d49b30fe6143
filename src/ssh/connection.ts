import type { Client } from 'ssh2';
import { messageOf, PcloudError } from '../model/errors.ts';
import type { GitAddress } from '../model/git-server.ts';
import { dialDirectly, type Dial } from './dial.ts';
import type { Identity } from './identity.ts';
import { fingerprint, parsePublicKey } from './keys.ts';
import { isRefusedLogin, logIn } from './log-in.ts';
import { RemoteCommand } from './remote-command.ts';
import { reopening } from './reopening.ts';

export interface ConnectionOptions {
  address: GitAddress;
  identity: Identity;
  signal: AbortSignal;
  dial?: Dial;
  /** How long callers keep trying a server that is down. */
  outageLimitMs?: number;
}

/** One SSH connection, opened on first use and again after a drop. */
export class SshConnection {
  readonly address: GitAddress;
  readonly identity: Identity;
  /** Aborted by the caller's signal, and by `close`. */
  readonly signal: AbortSignal;
  readonly #options: ConnectionOptions;
  readonly #closing = new AbortController();
  readonly #connected = reopening((onClose) =>
    this.#open(onClose).catch((error: unknown) => {
      throw error instanceof PcloudError ? error : this.#failure(messageOf(error));
    }),
  );
  #everConnected = false;

  constructor(options: ConnectionOptions) {
    this.#options = options;
    this.address = options.address;
    this.identity = options.identity;
    this.signal = AbortSignal.any([options.signal, this.#closing.signal]);
  }

  /** A server that has answered before is probably restarting; one that never has may be the wrong address. */
  get outageLimitMs(): number {
    return this.#options.outageLimitMs ?? (this.#everConnected ? 120_000 : 15_000);
  }

  /** A connection of its own by the same route, such as for another key. */
  with(changes: Partial<Pick<ConnectionOptions, 'address' | 'identity'>>): SshConnection {
    return new SshConnection({ ...this.#options, ...changes });
  }

  /** Starts connecting. The first command meets any failure again, and reports it. */
  warmUp(): void {
    this.#connected().catch(() => undefined);
  }

  async start(words: string[]): Promise<RemoteCommand> {
    const client = await this.#connected();
    return RemoteCommand.start(client, words, (reason = 'the connection dropped') => this.#failure(reason));
  }

  close(): void {
    this.#closing.abort(
      new PcloudError('cancelled', 'the git connection is closed', 'Run the command again.'),
    );
  }

  async #open(onClose: () => void): Promise<Client> {
    const { address, signal } = this;
    signal.throwIfAborted();
    const pinned = parsePublicKey(address.hostKey, 'the pinned host key');
    const next = address.nextHostKey && parsePublicKey(address.nextHostKey, 'the next host key');
    const socket = await (this.#options.dial ?? dialDirectly)(address.host, address.port, signal);
    const client = await logIn(socket, {
      username: 'git',
      // soft-serve lets any key in as anonymous, so a second key on offer could shadow the right one.
      authHandler: [{ ...this.identity.login(), username: 'git' }],
      checkHostKey: (offered) => {
        if (offered !== pinned && offered !== next) throw this.#hostKeyChanged(pinned, offered);
      },
      readyTimeout: 30_000,
      signal,
      onClose,
    }).catch((error: unknown) => {
      throw isRefusedLogin(error) ? this.#loginFailure(error) : error;
    });
    this.#everConnected = true;
    return client;
  }

  get #server(): string {
    return `the git server at ${this.address.host} port ${this.address.port}`;
  }

  #failure(reason: string): unknown {
    if (this.signal.aborted) return this.signal.reason;
    return new PcloudError(
      'unreachable',
      `cannot reach ${this.#server}: ${reason}`,
      'Check that this machine can reach that address and that the soft-serve pod runs, then try again.',
    );
  }

  #loginFailure(error: unknown): PcloudError {
    return new PcloudError(
      'forbidden',
      `cannot log in to ${this.#server} with the key ${fingerprint(this.identity.publicKey)}: ${messageOf(error)}`,
      'Check that this is the right key and, if an SSH agent holds it, that the agent is unlocked.',
    );
  }

  #hostKeyChanged(pinned: string, offered: string): PcloudError {
    return new PcloudError(
      'host-key-changed',
      `${this.#server} has the host key ${fingerprint(offered)}, not the pinned ${fingerprint(pinned)}`,
      'Nothing was sent to it. Find out which machine answers at that address.',
    );
  }
}
