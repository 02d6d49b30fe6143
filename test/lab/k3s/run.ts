import type { Call } from '../hosts/call.ts';
import type { Host } from '../hosts/host.ts';
import { aborted, pause } from '../kube/waiting.ts';
import { type Config, Fatal } from './config.ts';

const latest = new Map<Host, { signal: AbortSignal; ended: Promise<unknown> }>();

export function architectureOf({ options: { arch } }: Host): string {
  return { x86_64: 'amd64', aarch64: 'arm64', armv7l: 'arm' }[arch] ?? arch;
}

/** One life of `k3s server` or `k3s agent` on a host. */
export class Run {
  readonly host: Host;
  readonly nodeName: string;
  /** Aborts when the process is gone, or k3s gives up. */
  readonly signal: AbortSignal;
  private readonly failure = new AbortController();
  private readonly cleanUps: (() => unknown)[] = [];

  constructor(
    private readonly call: Call,
    readonly version: string,
    readonly config: Config,
  ) {
    this.host = call.host;
    this.nodeName = (config.get('node-name') ?? this.host.hostname).toLowerCase();
    this.signal = AbortSignal.any([call.signal, this.failure.signal]);
  }

  async perform(start: (run: Run) => Promise<void>) {
    const previous = latest.get(this.host);
    if (previous && !previous.signal.aborted)
      throw new Fatal('listen tcp 127.0.0.1:6444: bind: address already in use');
    const ended = this.live(start, previous?.ended);
    latest.set(this.host, { signal: this.signal, ended: ended.catch(() => {}) });
    await ended;
  }

  /** Resolves when the host's last k3s has let go of everything. */
  static async ended(host: Host) {
    await latest.get(host)?.ended;
  }

  atEnd(cleanUp: () => unknown) {
    this.cleanUps.unshift(cleanUp);
  }

  fail(message: string) {
    this.failure.abort(new Fatal(message));
  }

  /** k3s waits out much of what it cannot do, and only logs why. So a unit's start hangs. */
  async persist<Result>(activity: string, attempt: () => Result | Promise<Result>): Promise<Result> {
    for (let logged; ; await pause(0.25, this.signal)) {
      this.signal.throwIfAborted();
      try {
        return await attempt();
      } catch (error: any) {
        if (!(error instanceof Fatal)) throw error;
        if (logged !== error.message) this.log('info', `${activity}: ${error.message}`);
        logged = error.message;
      }
    }
  }

  /** `name` is `token` or `agent-token`. Its file wins, and is waited for. */
  async token(name: string): Promise<string | undefined> {
    const file = this.config.get(`${name}-file`);
    if (!file) return this.config.get(name);
    return this.persist('Waiting for file', () => {
      if (!this.host.disk.has(file)) throw new Fatal(`"${file}" to be created`);
      return this.host.disk.read(file)!.trim();
    });
  }

  log(level: string, message: string) {
    this.call.warn(`time="${new Date().toISOString()}" level=${level} msg=${JSON.stringify(message)}`);
  }

  private async live(start: (run: Run) => Promise<void>, previous?: Promise<unknown>) {
    const { NOTIFY_SOCKET: unit } = this.call.env;
    try {
      await previous;
      this.log('info', `Starting k3s ${this.version}`);
      await pause(this.host.options.k3sSeconds, this.signal);
      this.signal.throwIfAborted();
      await start(this);
      this.signal.throwIfAborted();
      this.log('info', 'k3s is up and running');
      if (unit) this.host.systemd.unit(unit).markReady();
      await aborted(this.signal);
      this.signal.throwIfAborted();
    } finally {
      this.failure.abort();
      // The cluster may be gone already.
      for (const cleanUp of this.cleanUps) await Promise.resolve(cleanUp()).catch(() => {});
    }
  }
}
