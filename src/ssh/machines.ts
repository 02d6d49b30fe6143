import { existsSync } from 'node:fs';
import type { AgentAuthMethod, Client } from 'ssh2';
import { messageOf, PcloudError } from '../model/errors.ts';
import type { SshHost } from '../model/route.ts';
import { awaitBoot } from './await-boot.ts';
import { dialDirectly, type Dial } from './dial.ts';
import { readHostConfig, sshArguments, type HostConfig } from './host-config.ts';
import { loadIdentity, type Identity } from './identity.ts';
import { fingerprint } from './keys.ts';
import { hostKeyAlgorithms, judgeHostKey, knownKeysOf, pinHostKey } from './known-hosts.ts';
import { isRefusedLogin, logIn } from './log-in.ts';
import { loginKeys } from './login-keys.ts';
import { Machine } from './machine.ts';
import { dialByCommand } from './proxy-command.ts';
import { reopening } from './reopening.ts';
import { SudoPasswords } from './sudo.ts';
import { untilAborted } from './until-aborted.ts';

export interface MachinesOptions {
  /** False in a dry run, which leaves known_hosts alone. */
  pin: boolean;
  /** Undefined when there is no terminal. */
  askSecret?: (question: string) => Promise<string>;
  askPassphrase: (path: string) => Promise<string>;
  note: (text: string) => void;
}

export interface OpenOptions {
  /** Replaces the host's own ProxyJump, as `ssh -J` does. */
  bastion?: SshHost;
  signal: AbortSignal;
  waitForBoot?: boolean;
  onStatus?: (status: string) => void;
}

interface Link {
  machine: Machine;
  client: () => Promise<Client>;
}

/** Logs in to hosts as `ssh` would, with one connection to each and to each jump host. */
export class Machines {
  readonly #closing = new AbortController();
  readonly #links = new Map<string, Promise<Link>>();
  readonly #keys = new Map<string, Promise<Identity>>();
  readonly #passwords: SudoPasswords;

  constructor(private readonly options: MachinesOptions) {
    this.#passwords = new SudoPasswords(options.askSecret);
  }

  async open(host: SshHost, { bastion, signal, waitForBoot, onStatus }: OpenOptions): Promise<Machine> {
    const { machine, client } = await this.#link(bastion ? [bastion, host] : [host]);
    const attempt = (): Promise<Client> => untilAborted(client(), signal);
    await (waitForBoot ? awaitBoot(attempt, signal, onStatus) : attempt());
    return machine;
  }

  close(): void {
    this.#closing.abort(
      new PcloudError('cancelled', 'the SSH connection is closed', 'Run the command again.'),
    );
  }

  /** The last host of the path, reached through the ones before it. `served` are the hosts behind it. */
  #link(path: SshHost[], served: string[] = []): Promise<Link> {
    const key = JSON.stringify(path.map(sshArguments));
    if (served.includes(key)) {
      throw new PcloudError(
        'invalid-input',
        `the jump hosts of ${path.at(-1)!.host} lead in a circle`,
        'In ~/.ssh/config, give the first jump host `ProxyJump none`.',
      );
    }
    if (!this.#links.has(key)) this.#links.set(key, this.#newLink(path, [...served, key]));
    return this.#links.get(key)!;
  }

  async #newLink(path: SshHost[], served: string[]): Promise<Link> {
    const host = path.at(-1)!;
    if (host.identityFile && !existsSync(host.identityFile)) {
      throw new PcloudError('missing-keys', `there is no key file ${host.identityFile}`, 'Check the path.');
    }
    const config = await readHostConfig(host);
    const before = path.length > 1 ? path.slice(0, -1) : config.jumps;
    const dial = before.length > 0 ? (await this.#link(before, served)).machine.dial : undefined;
    const client = reopening((onClose) =>
      this.#logIn(host, config, dial, onClose).catch((error: unknown) => {
        throw failureOf(error, host, config);
      }),
    );
    return { machine: new Machine(host.host, config.hostName, client, this.#passwords), client };
  }

  async #logIn(
    host: SshHost,
    config: HostConfig,
    dial: Dial | undefined,
    onClose: () => void,
  ): Promise<Client> {
    const { signal } = this.#closing;
    const [known, agent] = await Promise.all([
      knownKeysOf(config),
      loginKeys(config, (path) => this.#key(path)),
    ]);
    const socket =
      !dial && config.proxyCommand
        ? dialByCommand(config.proxyCommand)
        : await (dial ?? dialDirectly)(config.hostName, config.port, signal);
    const method: AgentAuthMethod = { type: 'agent', agent, username: config.user };
    let newKey: string | undefined;
    const client = await logIn(socket, {
      username: config.user,
      authHandler: [method],
      algorithms: { serverHostKey: hostKeyAlgorithms(known) },
      checkHostKey: (offered) => {
        if (judgeHostKey(config, known, offered) === 'new') newKey = offered;
      },
      // The user may be typing a passphrase.
      readyTimeout: 0,
      signal,
      onClose,
    });
    if (newKey) await this.#pin(host, config, newKey);
    return client;
  }

  async #pin(host: SshHost, { userKnownHosts: [file], knownAs }: HostConfig, key: string): Promise<void> {
    const pins = file !== undefined && this.options.pin;
    if (pins) await pinHostKey(file, knownAs, key);
    this.options.note(
      `${host.host} is new: its host key is ${fingerprint(key)}${pins ? `, now pinned in ${file}` : ''}`,
    );
  }

  #key(path: string): Promise<Identity> {
    const { askPassphrase } = this.options;
    if (!this.#keys.has(path)) this.#keys.set(path, loadIdentity({ privateKeyPath: path, askPassphrase }));
    return this.#keys.get(path)!;
  }
}

function failureOf(error: unknown, { host }: SshHost, { user, hostName, port }: HostConfig): PcloudError {
  if (error instanceof PcloudError) return error;
  if (isRefusedLogin(error)) {
    return new PcloudError(
      'forbidden',
      `${host} accepts none of your keys for the user ${user}`,
      `Check the user, and add a key with ssh-copy-id. pcloud cannot log in with a password, a certificate or a hardware key.`,
    );
  }
  return new PcloudError(
    'unreachable',
    `cannot reach ${host} (${hostName} port ${port}): ${messageOf(error) || (error as NodeJS.ErrnoException).code}`,
    `Check that it is up, and that \`ssh ${host}\` works.`,
  );
}
