// Version 0 of git's pack protocol (gitprotocol-pack), in the stateful form that it has over SSH.
import { PcloudError } from '../model/errors.ts';
import { Contention, serverError } from '../soft-serve/server-error.ts';
import type { SshConnection } from '../ssh/connection.ts';
import type { RemoteCommand } from '../ssh/remote-command.ts';

export interface Remote {
  connection: SshConnection;
  name: string;
  branch: string;
}

export const noCommit = '0'.repeat(40);
const flush = '0000';

/** One exchange with the server, which starts by naming the branch's head and ends in one of the methods. */
export class Exchange {
  head: string | undefined;

  private constructor(
    private readonly remote: Remote,
    private readonly action: string,
    private readonly command: RemoteCommand,
  ) {}

  static async open(remote: Remote, purpose: 'read' | 'write'): Promise<Exchange> {
    const service = purpose === 'read' ? 'git-upload-pack' : 'git-receive-pack';
    const command = await remote.connection.start([service, remote.name]);
    const exchange = new Exchange(remote, `${purpose} the repo ${remote.name}`, command);
    const refs = (await exchange.#readSection()).map((line) => line.split(/[ \0]/));
    exchange.head = refs.find(([, ref]) => ref === `refs/heads/${remote.branch}`)?.[0];
    return exchange;
  }

  decline(): void {
    this.command.send(flush);
  }

  /** A pack of all that `want` needs and `have` lacks. It is not thin, so it can be read by itself. */
  async download(want: string, have: string | undefined): Promise<Buffer> {
    const haves = have ? packet(`have ${have}`) : '';
    this.command.send(`${packet(`want ${want} ofs-delta no-progress`)}${flush}${haves}${packet('done')}`);
    await this.#readLine(); // ACK or NAK
    const { status, stdout, stderr } = await this.command.result();
    if (status !== 0) throw serverError(this.remote.connection, this.action, stderr);
    return stdout;
  }

  /** Moves the branch from its present head to `commit`, and returns once the server reports that it has. */
  async upload(commit: string, pack: Buffer): Promise<void> {
    const ref = `refs/heads/${this.remote.branch}`;
    const update = packet(`${this.head ?? noCommit} ${commit} ${ref}\0report-status`);
    this.command.send(Buffer.concat([Buffer.from(update + flush), pack]));
    const report = await this.#readSection();
    if (report.includes(`ok ${ref}`)) return;

    const reason = report.filter((line) => line !== 'unpack ok').join('; ');
    if (/incorrect old value|reference already exists/.test(reason)) throw lostRace(this.remote);
    const { stderr } = await this.command.result();
    if (/but expected|reference already exists/.test(stderr)) throw lostRace(this.remote);
    const Failure = /cannot lock ref|database is locked/.test(stderr) ? Contention : PcloudError;
    throw new Failure(
      'refused',
      `the git server refused the push to ${this.remote.name}: ${`${reason}\n${stderr}`.trim()}`,
      stderr.includes('.lock')
        ? 'Restart the soft-serve pod, which clears stale locks, then run the command again.'
        : "Check the server's log and the free space on its volume, then run the command again.",
    );
  }

  /** After a push the server still has to point HEAD at the branch, which hanging up would cut short. */
  async finished(): Promise<void> {
    await this.command.result().catch(() => undefined);
  }

  async #readSection(): Promise<string[]> {
    const lines = [];
    for (let line; (line = await this.#readLine()) !== undefined;) lines.push(line);
    return lines;
  }

  /** Undefined for the flush packet that ends a section. */
  async #readLine(): Promise<string | undefined> {
    const length = parseInt(await this.#readText(4), 16);
    return length > 0 ? (await this.#readText(length - 4)).trimEnd() : undefined;
  }

  async #readText(length: number): Promise<string> {
    const bytes = await this.command.read(length);
    if (bytes) return bytes.toString();
    throw serverError(this.remote.connection, this.action, (await this.command.result()).stderr);
  }
}

export function lostRace({ name, branch }: Remote): PcloudError {
  return new PcloudError(
    'lost-race',
    `someone else pushed to ${branch} of ${name} first`,
    'Run the command again.',
  );
}

function packet(line: string): string {
  return `${(Buffer.byteLength(line) + 5).toString(16).padStart(4, '0')}${line}\n`;
}
