import type { Readable } from 'node:stream';
import type { Client, ClientChannel } from 'ssh2';
import { messageOf } from '../model/errors.ts';
import { quoteWords } from './quote.ts';

export interface CommandResult {
  status: number;
  /** The output that `read` has not taken. */
  stdout: Buffer;
  stderr: string;
}

/** A command running on the server. It never has a terminal, which would open soft-serve's menu instead. */
export class RemoteCommand {
  readonly #channel: ClientChannel;
  readonly #dropped: () => unknown;
  readonly #closed: Promise<void>;
  #stdout: Buffer[] = [];
  #stderr = '';
  #status: number | null = null;
  #ended = false;
  #wakeReader = (): void => undefined;

  /** `lost` makes the error for a connection that has gone: with ssh2's reason, or with none once the command runs. */
  static start(client: Client, words: string[], lost: (reason?: string) => unknown): Promise<RemoteCommand> {
    return new Promise<RemoteCommand>((resolve, reject) => {
      client.exec(quoteWords(words), (error, channel) => {
        if (error) reject(error);
        // At once: a quick command's exit status can come in the same packet, before an `await` goes on.
        else resolve(new RemoteCommand(channel, lost));
      });
    }).catch((error: unknown) => {
      throw lost(messageOf(error));
    });
  }

  private constructor(channel: ClientChannel, dropped: () => unknown) {
    this.#channel = channel;
    this.#dropped = dropped;
    channel.on('data', (chunk: Buffer) => {
      this.#stdout.push(chunk);
      this.#wakeReader();
    });
    channel.stderr.setEncoding('utf8').on('data', (text: string) => (this.#stderr += text));
    channel.on('exit', (status: number | null) => (this.#status = status));
    this.#closed = new Promise((resolve) => {
      const end = (): void => {
        this.#ended = true;
        this.#wakeReader();
        resolve();
      };
      channel.on('close', end).on('error', end);
    });
  }

  /** Exactly `length` bytes, or undefined if the output ends first. */
  async read(length: number): Promise<Buffer | undefined> {
    for (;;) {
      const buffered = this.#stdout.length === 1 ? this.#stdout[0]! : Buffer.concat(this.#stdout);
      if (buffered.length >= length) {
        this.#stdout = [buffered.subarray(length)];
        return buffered.subarray(0, length);
      }
      if (this.#ended) return undefined;
      await new Promise<void>((resolve) => (this.#wakeReader = resolve));
    }
  }

  /** Sends all of the command's input. */
  send(input: Buffer | string): void {
    if (!this.#ended) this.#channel.end(input);
  }

  /** Sends `head`, then the rest of the input from a stream. A stream that fails cuts the command off. */
  sendStream(head: string, rest: Readable): void {
    this.#channel.write(head);
    rest.once('error', () => this.#channel.close()).pipe(this.#channel);
    void this.#closed.then(() => rest.destroy());
  }

  close(): void {
    this.#channel.close();
  }

  /** Throws if the connection went away before the command gave its exit status. */
  async result(): Promise<CommandResult> {
    await this.#closed;
    if (this.#status === null) throw this.#dropped();
    return { status: this.#status, stdout: Buffer.concat(this.#stdout), stderr: this.#stderr };
  }
}
