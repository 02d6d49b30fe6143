import { once } from 'node:events';
import { connect } from 'node:net';
import type { Duplex } from 'node:stream';
import ssh2, { type Client, type ClientErrorExtensions } from 'ssh2';
import { messageOf, PcloudError } from '../model/errors.ts';
import type { GitAddress } from '../model/git-server.ts';
import type { Identity } from './identity.ts';
import { fingerprint, parsePublicKey, publicKeyFromWire } from './keys.ts';
import { quoteWords } from './quote.ts';
import { RemoteCommand } from './remote-command.ts';

export type Dial = (address: GitAddress, signal: AbortSignal) => Promise<Duplex>;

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
  #client: Promise<Client> | undefined;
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

  /** Starts connecting. The first command meets any failure again, and reports it. */
  warmUp(): void {
    this.#connected().catch(() => undefined);
  }

  async start(words: string[]): Promise<RemoteCommand> {
    const client = await this.#connected();
    const dropped = (): unknown => this.#failure('the connection dropped');
    return new Promise<RemoteCommand>((resolve, reject) => {
      client.exec(quoteWords(words), (error, channel) => {
        if (error) reject(error);
        else resolve(new RemoteCommand(channel, dropped));
      });
    }).catch((error: unknown) => {
      throw this.#failure(messageOf(error));
    });
  }

  close(): void {
    this.#closing.abort(
      new PcloudError('cancelled', 'the git connection is closed', 'Run the command again.'),
    );
  }

  #connected(): Promise<Client> {
    const forget = (): void => {
      if (this.#client === client) this.#client = undefined;
    };
    const client: Promise<Client> = (this.#client ??= this.#open(forget).catch((error: unknown) => {
      forget();
      throw error instanceof PcloudError ? error : this.#failure(messageOf(error));
    }));
    return client;
  }

  async #open(onClose: () => void): Promise<Client> {
    this.signal.throwIfAborted();
    const pinned = parsePublicKey(this.address.hostKey, 'the pinned host key');
    const socket = await (this.#options.dial ?? dialDirectly)(this.address, this.signal);
    const hangUp = (): void => void socket.destroy();
    if (this.signal.aborted) {
      hangUp();
      this.signal.throwIfAborted();
    }
    this.signal.addEventListener('abort', hangUp);

    const client = new ssh2.Client();
    return new Promise((resolve, reject) => {
      client.on('ready', () => {
        this.#everConnected = true;
        resolve(client);
      });
      client.on('error', (error) => {
        reject(this.#loginFailure(error) ?? error);
        hangUp();
      });
      client.on('close', () => {
        this.signal.removeEventListener('abort', hangUp);
        onClose();
        reject(new Error('the connection dropped'));
      });
      client.connect({
        sock: socket,
        username: 'git',
        // soft-serve lets any key in as anonymous, so a second key on offer could shadow the right one.
        authHandler: [{ ...this.identity.login(), username: 'git' }],
        hostVerifier: (wire: Buffer) => {
          const offered = publicKeyFromWire(wire);
          if (offered !== pinned) reject(this.#hostKeyChanged(pinned, offered));
          return offered === pinned;
        },
        readyTimeout: 30_000,
        keepaliveInterval: 5_000,
      });
    });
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

  #loginFailure(error: Error & ClientErrorExtensions): PcloudError | undefined {
    if (error.level !== 'client-authentication' && error.level !== 'agent') return undefined;
    return new PcloudError(
      'forbidden',
      `cannot log in to ${this.#server} with the key ${fingerprint(this.identity.publicKey)}: ${error.message}`,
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

async function dialDirectly({ host, port }: GitAddress, signal: AbortSignal): Promise<Duplex> {
  const socket = connect({ host, port, noDelay: true, timeout: 5_000 });
  socket.once('timeout', () => socket.destroy(new Error('no answer')));
  try {
    await once(socket, 'connect', { signal });
  } catch (error) {
    socket.destroy();
    throw error;
  }
  return socket.setTimeout(0);
}
