import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { appendFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { json, text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { ip } from '../cluster/host.ts';
import { type Cable, createNetwork } from '../cluster/network-namespace.ts';
import { mirrorIp } from '../k3s/mirror.ts';
import { Run } from '../k3s/run.ts';
import { pause } from '../kube/waiting.ts';
import { childOf } from '../launch/namespaces.ts';
import { findProgram } from '../setup/prerequisites.js';
import type { World } from '../sites/calls.ts';
import type { Segment } from '../sites/network.ts';
import type { HostDescription, HostOptions } from '../sites/options.ts';
import type { Commons } from '../sites/site.ts';
import { Disk } from './disk.ts';
import { families, installSystem, resetVolatileFiles, rootPath, user } from './operating-system.ts';
import { rootView, sandboxFlags } from './sandbox.ts';
import { serveStandIns } from './stand-ins.ts';
import { Systemd } from './systemd.ts';

const run = promisify(execFile);
const hostKey = '/etc/ssh/ssh_host_ed25519_key';

/** A machine with an SSH server. Emits `listening` when that is up. */
export class Host extends EventEmitter {
  readonly folder: string;
  /** Outlives a reinstall, and is /.lab/host on the host. */
  readonly sharedFolder: string;
  readonly namespace: string;
  readonly disk: Disk;
  readonly hostname: string;
  readonly address: string;
  readonly segment: Segment;
  readonly description: HostDescription;
  systemd!: Systemd;
  private readonly cables: Cable[];
  private running?: { pid: number; power: AbortController; closed: Promise<unknown> };

  constructor(
    readonly world: World,
    readonly commons: Commons,
    readonly name: string,
    readonly options: HostOptions,
    addresses: [Segment, string][],
  ) {
    super();
    this.folder = join(world.paths.state, 'hosts', name);
    this.sharedFolder = join(this.folder, 'shared');
    this.namespace = join(this.folder, 'network');
    this.disk = new Disk(join(this.folder, 'disk'));
    this.hostname = options.hostname ?? name;
    [this.segment, this.address] = addresses[0]!;
    this.cables = addresses.map(([segment, address]) => world.network.cable(segment, address));
    this.description = {
      name,
      address: this.address,
      user,
      password: `sudo-${randomBytes(8).toString('hex')}`,
    };
  }

  async create() {
    const { options, disk, sharedFolder } = this;
    for (const folder of [disk.folder, sharedFolder]) mkdirSync(folder, { recursive: true });
    const facts = {
      arch: options.arch,
      clock_skew: Math.round(options.clockSkewSeconds),
      sudo_password: options.sudo === 'password' ? this.description.password : '',
      secure_path: families[options.family].securePath,
    };
    writeFileSync(
      join(sharedFolder, 'facts'),
      Object.entries(facts)
        .map(([key, it]) => `${key}=${it}\n`)
        .join(''),
    );
    writeFileSync(join(sharedFolder, 'commands'), '');
    await Promise.all([
      run('mount', [
        '-t',
        'tmpfs',
        '-o',
        `size=${Math.round(options.diskGb * 1024)}m,mode=755`,
        'disk',
        disk.folder,
      ]),
      createNetwork(
        this.namespace,
        this.cables,
        this.segment.gateway,
        options.internet ? [] : [`unreachable ${mirrorIp}`],
      ),
      serveStandIns(this, join(sharedFolder, 'socket')),
    ]);
    // sshd runs as the ordinary user.
    const lowPorts = 'echo 0 >/proc/sys/net/ipv4/ip_unprivileged_port_start';
    await run('nsenter', [`--net=${this.namespace}`, 'sh', '-c', lowPorts]);
    installSystem(this);
    await this.makeHostKey();
    await this.powerOn();
  }

  async powerOn() {
    if (this.running) return;
    resetVolatileFiles(this);
    rmSync(join(this.sharedFolder, 'tickets'), { recursive: true, force: true });
    mkdirSync(join(this.sharedFolder, 'tickets'));
    this.plug('up');
    const sshd = 'echo; read go; exec /.lab/openssh/bin/sshd -D -e -f /etc/ssh/sshd_config';
    const child = spawn(
      findProgram('nsenter')!,
      [
        `--net=${this.namespace}`,
        findProgram('bwrap')!,
        ...sandboxFlags(this),
        '--info-fd',
        '3',
        '/.lab/real/bash',
        '-c',
        sshd,
      ],
      { env: {}, stdio: ['pipe', 'pipe', 'pipe', 'pipe'] },
    );
    const logFile = join(this.world.paths.logs, `${this.name}.log`);
    createInterface(child.stderr).on('line', (line) => {
      this.log(line);
      if (line.startsWith('Server listening')) this.emit('listening');
    });
    const closed = once(child, 'close');
    const failed = closed.then(() =>
      Promise.reject(new Error(`${this.name} ended:\n${readFileSync(logFile, 'utf8')}`)),
    );
    const started = Promise.all([
      json(child.stdio[3] as Readable).catch(() => {}),
      once(child.stdout, 'data'),
    ]);
    const [info] = await Promise.race([started, failed]);
    const power = new AbortController();
    this.running = { pid: (info as any)['child-pid'], power, closed };
    this.systemd = new Systemd(this, power.signal);
    const booted = this.boot(child, power.signal);
    if (!this.options.boot) await Promise.race([booted, failed]);
  }

  async powerOff() {
    if (!this.running) return;
    const { pid, power, closed } = this.running;
    this.running = undefined;
    // First the cable, so that no peer is told.
    this.plug('down');
    power.abort();
    process.kill(pid, 'SIGKILL');
    await closed;
    await Run.ended(this);
    for (const cluster of this.world.k3sClusters.values()) await cluster.stopContainers(this);
  }

  async reinstall() {
    await this.powerOff();
    const key = this.disk.read(hostKey)!;
    const publicKey = this.disk.read(`${hostKey}.pub`)!;
    for (const name of this.disk.list('/')) this.disk.remove(name);
    installSystem(this);
    this.disk.write(hostKey, key, 0o600);
    this.disk.write(`${hostKey}.pub`, publicKey);
    await this.powerOn();
  }

  async changeHostKey() {
    await this.makeHostKey();
    if (!this.running) return;
    process.kill(childOf(this.running.pid)!, 'SIGHUP');
    await once(this, 'listening');
  }

  /** Starts a program as root, in a process group of its own. */
  spawn(argv: string[], env: Record<string, string> = {}) {
    if (!this.running) throw new Error(`${this.name} is switched off`);
    const { pid } = this.running;
    const root = `/proc/${pid}/root${rootView}`;
    const enter = [`--target=${pid}`, '--mount', '--net', '--pid', '--uts', `--root=${root}`, `--wd=${root}`];
    return spawn(findProgram('nsenter')!, [...enter, ...argv], {
      env: { PATH: rootPath, HOME: '/root', USER: 'root', ...env },
      detached: true,
    });
  }

  async run(script: string) {
    const child = this.spawn(['/.lab/real/bash', '-c', script]);
    child.stdin.end();
    const [stdout, stderr, [exitCode]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, 'exit'),
    ]);
    return { stdout, stderr, exitCode };
  }

  commands(): string[] {
    return readFileSync(join(this.sharedFolder, 'commands'), 'utf8').split('\0').slice(0, -1);
  }

  log(line: string) {
    appendFileSync(join(this.world.paths.logs, `${this.name}.log`), `${line}\n`);
  }

  /** As with cloud-init, the SSH server is up before the keys are in place. */
  private async boot(gate: ChildProcess, signal: AbortSignal) {
    const { closedSeconds = 0, refusedSeconds = 0 } = this.options.boot ?? {};
    const keyFiles = ['/root', `/home/${user}`].map((home) => `${home}/.ssh/authorized_keys`);
    const units = this.systemd.boot();
    await pause(closedSeconds, signal);
    if (signal.aborted) return;
    gate.stdin!.end('\n');
    await once(this, 'listening');
    await pause(refusedSeconds, signal);
    if (signal.aborted) return;
    for (const file of keyFiles)
      if (!this.disk.has(file)) this.disk.write(file, this.commons.authorizedKey, 0o600);
    await units;
  }

  private async makeHostKey() {
    this.disk.remove(hostKey);
    await run('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', this.disk.at(hostKey)]);
  }

  private plug(state: 'up' | 'down') {
    ip(...this.cables.map(({ link }) => `link set ${link} ${state}`));
  }
}
