import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { imageFor } from '../images/catalog.ts';
import { hasCommand, type Image, type Launch } from '../images/image.ts';
import { timestamp } from '../kube/kinds.ts';
import { aborted, pause } from '../kube/waiting.ts';
import { ContainerLog } from './container-log.ts';
import { expand, resolveEnvironment } from './environment.ts';
import { fullImageName } from './image-store.ts';
import type { PodWorker } from './pod.ts';
import { runProbes } from './probes.ts';

/** The kubelet tries again at its next look, then after 10 s, doubling up to five minutes. */
const backOffSeconds = (failures: number) => (failures === 0 ? 1 : Math.min(5 * 2 ** failures, 300));

/** One container of a pod, through all of its restarts. */
export class ContainerWorker {
  readonly image: Image;
  readonly status: any;
  /** One for each start. */
  readonly logs: ContainerLog[] = [];
  readonly isSidecar: boolean;
  readonly mustComplete: boolean;
  private markAttempted!: () => void;
  /** Resolves when the first try to start it has succeeded or failed. */
  readonly attempted = new Promise<void>((resolve) => (this.markAttempted = resolve));

  constructor(
    private readonly worker: PodWorker,
    readonly spec: any,
    isInit: boolean,
  ) {
    this.image = imageFor(spec.image);
    this.isSidecar = isInit && spec.restartPolicy === 'Always';
    this.mustComplete = isInit && !this.isSidecar;
    this.status = {
      name: spec.name,
      image: spec.image,
      imageID: '',
      ready: false,
      started: false,
      restartCount: 0,
      state: {
        waiting: { reason: worker.pod.spec.initContainers ? 'PodInitializing' : 'ContainerCreating' },
      },
      lastState: {},
    };
  }

  get hasSucceeded(): boolean {
    return this.status.state.terminated?.exitCode === 0;
  }

  async run(signal: AbortSignal) {
    await this.pull(signal);
    for (let failures = 0; ; failures++) {
      const env = await this.configure(signal);
      if (!env) return;
      await this.runOnce(env, signal);
      if (!this.shouldRestart()) return;
      await pause(1, signal);
      if (signal.aborted) return;
      if (failures > 0) await this.backOff(backOffSeconds(failures), signal);
    }
  }

  private async pull(signal: AbortSignal) {
    const { image } = this.spec;
    const { images } = this.worker.node;
    for (let failures = 1; !signal.aborted && !images.has(image); failures++) {
      this.worker.event('Normal', 'Pulling', `Pulling image "${image}"`);
      try {
        await Promise.race([images.pull(image), aborted(signal)]);
      } catch (error: any) {
        this.worker.event('Warning', 'Failed', `Failed to pull image "${image}": ${error.message}`);
        this.wait('ErrImagePull', error.message);
        await pause(1, signal);
        this.wait('ImagePullBackOff', `Back-off pulling image "${image}": ErrImagePull: ${error.message}`);
        await pause(backOffSeconds(failures), signal);
      }
    }
  }

  private async configure(signal: AbortSignal) {
    for (let failures = 0; !signal.aborted; failures++) {
      try {
        const { runAsNonRoot, runAsUser } = this.securityContext();
        if (runAsNonRoot && (runAsUser ?? this.image.user) === 0) {
          throw new Error('container has runAsNonRoot and image will run as root');
        }
        return await resolveEnvironment(this.worker, this.spec);
      } catch (error: any) {
        this.worker.event('Warning', 'Failed', `Error: ${error.message}`);
        this.wait('CreateContainerConfigError', error.message);
        await pause(Math.min(backOffSeconds(failures), 10), signal);
      }
    }
  }

  private async runOnce(env: Record<string, string>, podSignal: AbortSignal) {
    const { worker, spec } = this;
    const { name, namespace } = worker.pod.metadata;
    const restartCount = this.logs.length;
    const log = new ContainerLog(join(worker.cluster.paths.logs, `${namespace}_${name}_${spec.name}.log`));
    this.logs.push(log);
    const stop = new AbortController();
    const launch: Launch = {
      ...worker.cluster,
      signal: AbortSignal.any([podSignal, stop.signal]),
      log: (line) => log.write(line),
      worker,
      container: spec,
      securityContext: this.securityContext(),
      isTask: this.mustComplete || worker.pod.metadata.ownerReferences?.[0]?.kind === 'Job',
      env,
      command: (spec.command ?? []).map((word) => expand(word, env)),
      args: (spec.args ?? []).map((word) => expand(word, env)),
    };
    const containerID = `lab://${randomBytes(32).toString('hex')}`;
    const startedAt = timestamp();
    const image = fullImageName(spec.image);
    const lastState = this.status.state.terminated ? this.status.state : this.status.lastState;
    this.update({
      containerID,
      image,
      imageID: image,
      restartCount,
      lastState,
      state: { running: { startedAt } },
    });

    const ending = hasCommand(this.image, launch)
      ? await this.execute(launch, stop)
      : this.failToStart(launch);
    stop.abort();
    log.end();
    if (ending.exitCode !== 0 && spec.terminationMessagePolicy === 'FallbackToLogsOnError') {
      ending.message ??= log.lines
        .slice(-80)
        .map(({ text }) => `${text}\n`)
        .join('')
        .slice(-2048);
    }
    const terminated = { ...ending, containerID, startedAt, finishedAt: timestamp() };
    this.update({ state: { terminated }, started: false, ready: this.mustComplete && ending.exitCode === 0 });
  }

  private async execute(launch: Launch, stop: AbortController): Promise<Ending> {
    const exit = this.image.run(launch).catch((error) => {
      launch.log(error.message);
      return 1;
    });
    if (!this.mustComplete) {
      void runProbes(launch, this.image, {
        update: (change) => this.update(change),
        kill: () => stop.abort(),
      });
    }
    const exitCode = (await exit) ?? 0;
    return { exitCode, reason: exitCode === 0 ? 'Completed' : 'Error' };
  }

  private failToStart({ command: [program] }: Launch): Ending {
    const cause = program!.includes('/')
      ? `stat ${program}: no such file or directory`
      : 'executable file not found in $PATH';
    const message =
      'failed to create containerd task: failed to create shim task: OCI runtime create failed: ' +
      `runc create failed: unable to start container process: exec: "${program}": ${cause}`;
    this.worker.event('Warning', 'Failed', `Error: ${message}`);
    return { exitCode: 128, reason: 'StartError', message };
  }

  private shouldRestart(): boolean {
    const policy = this.spec.restartPolicy ?? this.worker.pod.spec.restartPolicy;
    if (this.hasSucceeded) return policy === 'Always' && !this.mustComplete;
    return policy !== 'Never';
  }

  private async backOff(seconds: number, signal: AbortSignal) {
    const { name, namespace, uid } = this.worker.pod.metadata;
    const pod = `${name}_${namespace}(${uid})`;
    const duration = seconds < 60 ? `${seconds}s` : `${Math.floor(seconds / 60)}m${seconds % 60}s`;
    this.worker.event(
      'Warning',
      'BackOff',
      `Back-off restarting failed container ${this.spec.name} in pod ${pod}`,
    );
    this.wait(
      'CrashLoopBackOff',
      `back-off ${duration} restarting failed container=${this.spec.name} pod=${pod}`,
    );
    await pause(seconds, signal);
  }

  private wait(reason: string, message: string) {
    const { state, lastState } = this.status;
    this.update({ state: { waiting: { reason, message } }, lastState: state.terminated ? state : lastState });
  }

  private update(change: object) {
    Object.assign(this.status, change);
    this.markAttempted();
    void this.worker.report();
  }

  private securityContext() {
    return { ...this.worker.pod.spec.securityContext, ...this.spec.securityContext };
  }
}

interface Ending {
  exitCode: number;
  reason: string;
  message?: string;
}
