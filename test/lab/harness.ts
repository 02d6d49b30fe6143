import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { execa } from 'execa';
import { call } from './launch/ask.ts';
import { provideCharts } from './launch/charts.ts';
import { labEnvironment } from './launch/environment.ts';
import { bundlePrograms, furnish } from './launch/folder.ts';
import { clusterHandle, siteHandle } from './launch/handles.ts';
import { childOf, enter, launchCluster } from './launch/namespaces.ts';
import { labPaths, type LabPaths } from './layout.ts';
import { findProgram } from './setup/prerequisites.js';
import { installPrograms } from './setup/programs.js';
import type { SiteOptions } from './sites/options.ts';

/** Each defaults to its variable: LAB_NODES, LAB_PULL_SECONDS, LAB_CHARTS. */
export interface LabOptions {
  nodes?: number;
  pullSeconds?: number;
  charts?: string;
}

export interface RunOptions {
  env?: Record<string, string | undefined>;
  input?: string;
  /** Relative to the working folder. */
  cwd?: string;
  stdio?: 'pipe' | 'inherit';
}

export async function startLab(options: LabOptions = {}): Promise<Lab> {
  const {
    nodes = Number(process.env.LAB_NODES || 1),
    pullSeconds = Number(process.env.LAB_PULL_SECONDS || 0),
    charts = process.env.LAB_CHARTS,
  } = options;
  if (!Number.isInteger(nodes) || nodes < 0 || nodes > 50) throw new Error('LAB_NODES must be 0 to 50');
  if (!(pullSeconds >= 0)) throw new Error('LAB_PULL_SECONDS must be a number of seconds');
  if (charts && !existsSync(charts)) throw new Error(`LAB_CHARTS: there is no folder ${charts}`);

  const programs = installPrograms();
  const paths = labPaths(mkdtempSync(join(tmpdir(), 'pcloud-lab-')));
  try {
    furnish(paths);
    provideCharts(paths.charts, programs, charts);
    await bundlePrograms(paths);
    const namesFile = join(paths.folder, 'names.json');
    const settings = { folder: paths.folder, nodes, pullSeconds, soft: findProgram('soft'), namesFile };
    return new Lab(paths, programs, await launchCluster(paths, settings, programs));
  } catch (error) {
    rmSync(paths.folder, { recursive: true, force: true });
    throw error;
  }
}

/** A lab that another process owns: `stop` leaves it running. */
export async function attachLab(folder: string): Promise<Lab> {
  const paths = labPaths(resolve(folder));
  if (!existsSync(paths.pidFile)) throw new Error(`no lab runs in ${folder}`);
  return new Lab(paths, installPrograms(), async () => {});
}

/** A bootstrapped lab that other files have used before, and that this one holds until it ends. */
export async function sharedLab(): Promise<Lab> {
  return attachLab(await call(process.env.LAB_SHARED_SOCKET!, 'borrow', process.pid));
}

export class Lab {
  private readonly pid: string;

  constructor(
    readonly paths: LabPaths,
    private readonly programs: string,
    readonly stop: () => Promise<void>,
  ) {
    this.pid = readFileSync(paths.pidFile, 'utf8');
  }

  /** Starts a command in the lab. `kill` signals the command itself; `result` never rejects. */
  spawn(argv: string[], { env, cwd = '.', ...options }: RunOptions = {}) {
    const [program, ...args] = enter(
      this.pid,
      resolve(this.paths.work, cwd),
      argv,
      options.stdio === 'inherit',
    );
    const child = execa(program!, args, {
      env: { ...labEnvironment(this.paths, this.programs), ...env },
      extendEnv: false,
      reject: false,
      stripFinalNewline: false,
      ...(options.input === undefined && !options.stdio ? { stdin: 'ignore' } : options),
    });
    return {
      stdout: child.stdout!,
      stderr: child.stderr!,
      kill(signal: NodeJS.Signals = 'SIGTERM') {
        if (child.exitCode !== null || child.signalCode !== null) return;
        process.kill(childOf(child.pid!) ?? child.pid!, signal);
      },
      result: child.then(({ stdout, stderr, exitCode, signal }) => ({
        stdout: stdout as string,
        stderr: stderr as string,
        exitCode,
        signal,
      })),
    };
  }

  run(argv: string[], options?: RunOptions) {
    return this.spawn(argv, options).result;
  }

  /** The standard output of a command that has to succeed. */
  async output(argv: string[], options?: RunOptions): Promise<string> {
    const { stdout, stderr, exitCode, signal } = await this.run(argv, options);
    if (exitCode !== 0) throw new Error(`${argv.join(' ')} ended with ${exitCode ?? signal}:\n${stderr}`);
    return stdout;
  }

  pcloud(...args: string[]) {
    return this.run(['pcloud', ...args]);
  }

  kubectl(...args: string[]) {
    return this.run(['kubectl', ...args]);
  }

  /** `kubectl get ... -o json`, parsed. */
  async get(...args: string[]): Promise<any> {
    return JSON.parse(await this.output(['kubectl', 'get', ...args, '-o', 'json']));
  }

  /** The folder that holds the data of a bound claim. */
  async claimFolder(namespace: string, claim: string): Promise<string> {
    const { spec } = await this.get('pvc', claim, '-n', namespace);
    return join(this.paths.volumes, spec.volumeName);
  }

  /** Kills the API server, and resolves when a new one is ready. */
  async restartApiServer() {
    await call(this.paths.controlSocket, 'restartApiServer');
  }

  /** Kills every container and the control plane, and resolves when the API server is back. */
  async cutPower() {
    await call(this.paths.controlSocket, 'cutPower');
  }

  /** Starts an empty cluster beside the lab's own, and adds it to the kubeconfig as the context `name`. */
  async addCluster(name: string, options: { nodes?: number } = {}) {
    const { controlSocket } = this.paths;
    return clusterHandle(controlSocket, await call(controlSocket, 'addCluster', name, options));
  }

  /** Resolves when each host takes logins, but for those that are told to boot slowly. */
  async addSite(name: string, options: SiteOptions) {
    const { controlSocket } = this.paths;
    return siteHandle(controlSocket, await call(controlSocket, 'addSite', name, options));
  }
}
