import { randomBytes } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { createInterface } from 'node:readline';
import { aborted, pause } from '../kube/waiting.ts';
import type { Host } from './host.ts';
import { environmentOf, splitWords, type UnitFile } from './unit-file.ts';

/** One unit's processes and state. Emits `settled`, with whether a start has succeeded. */
export class Unit extends EventEmitter {
  file?: UnitFile;
  readonly journal: { invocation: string; time: Date; text: string }[] = [];
  readonly state = {
    ActiveState: 'inactive',
    SubState: 'dead',
    Result: 'success',
    NRestarts: 0,
    ExecMainStatus: 0,
    InvocationID: '',
  };
  private life?: { stop: AbortController; ended: Promise<void> };

  constructor(
    private readonly host: Host,
    readonly name: string,
    private readonly power: AbortSignal,
  ) {
    super();
  }

  get isActive(): boolean {
    return this.state.ActiveState === 'active';
  }

  setting(key: string): string | undefined {
    return this.file?.settings[key]?.at(-1);
  }

  /** Resolves to whether it came up. The start goes on if the caller does not. */
  async start(): Promise<boolean> {
    if (this.isActive) return true;
    if (this.state.SubState === 'auto-restart') await this.stop();
    const settled = once(this, 'settled');
    if (!this.life) {
      const stop = new AbortController();
      this.state.NRestarts = 0;
      const ended = this.live(AbortSignal.any([stop.signal, this.power]));
      this.life = { stop, ended: ended.finally(() => (this.life = undefined)) };
    }
    return (await settled)[0];
  }

  async stop() {
    this.life?.stop.abort();
    await this.life?.ended;
  }

  /** What sd_notify's READY=1 does. */
  markReady() {
    this.enter('active', 'running');
    this.emit('settled', true);
  }

  private async live(signal: AbortSignal) {
    while (!signal.aborted) {
      this.enter('activating', 'start');
      this.state.InvocationID = randomBytes(16).toString('hex');
      const status = await this.runOnce(signal);
      if (signal.aborted) break;
      Object.assign(this.state, { ExecMainStatus: status, Result: status === 0 ? 'success' : 'exit-code' });
      const restart = this.setting('Restart');
      const restarts = restart === 'always' || (restart === 'on-failure' && status !== 0);
      if (restarts) this.enter('activating', 'auto-restart');
      else if (status === 0) this.enter('inactive', 'dead');
      else this.enter('failed', 'failed');
      this.emit('settled', status === 0 && this.setting('Type') !== 'notify');
      if (!restarts) return;
      await pause(parseFloat(this.setting('RestartSec') ?? '0.1'), signal);
      if (!signal.aborted) this.state.NRestarts++;
    }
    this.enter('inactive', 'dead');
    this.emit('settled', false);
  }

  private async runOnce(signal: AbortSignal): Promise<number> {
    const env = this.file && environmentOf(this.host.disk, this.file);
    if (!env) return 1;
    for (const line of this.file!.settings.ExecStartPre ?? []) {
      const status = await this.execute(line, env, signal);
      if (status !== 0 || signal.aborted) return status;
    }
    const command = this.setting('ExecStart');
    const type = this.setting('Type');
    if (type !== 'notify' && type !== 'oneshot') this.markReady();
    if (command)
      return this.execute(
        command,
        { ...env, ...(type === 'notify' && { NOTIFY_SOCKET: this.name }) },
        signal,
      );
    await aborted(signal);
    return 0;
  }

  private async execute(line: string, env: Record<string, string>, signal: AbortSignal): Promise<number> {
    if (signal.aborted) return 0;
    const child = this.host.spawn(splitWords(line.replace(/^-/, '')), env);
    child.stdin.end();
    for (const output of [child.stdout, child.stderr])
      createInterface(output).on('line', (it) => this.log(it));
    const closed = once(child, 'close');
    if (!(await Promise.race([closed, aborted(signal)])) && child.exitCode === null && !child.signalCode) {
      process.kill(-child.pid!, 'SIGTERM');
    }
    const [exitCode] = await closed;
    return line.startsWith('-') ? 0 : (exitCode ?? 1);
  }

  private enter(ActiveState: string, SubState: string) {
    Object.assign(this.state, { ActiveState, SubState });
  }

  private log(text: string) {
    this.journal.push({ invocation: this.state.InvocationID, time: new Date(), text });
    this.host.log(`${this.name}: ${text}`);
  }
}
