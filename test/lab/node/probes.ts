import type { Image, Launch } from '../images/image.ts';
import { pause } from '../kube/waiting.ts';

interface Reactions {
  update(status: { started?: boolean; ready?: boolean }): void;
  kill(): void;
}

/**
 * Besides each period, the kubelet probes an unready container whenever it syncs the pod. After a start
 * that happens twice, at the next two of its once-a-second looks at the runtime, and the period counts
 * from the last. A probe that falls within the initial delay is skipped, not postponed.
 */
const earlyProbeGaps = [0.5, 1];

export async function runProbes(launch: Launch, image: Image, { update, kill }: Reactions) {
  const { startupProbe, readinessProbe, livenessProbe } = launch.container;
  const startedAt = Date.now();

  /** Yields each time that a probe has passed, or failed, often enough in a row. */
  async function* verdicts(kind: string, probe: any, earlyGaps: number[] = []) {
    let passes = 0;
    let failures = 0;
    for (let round = 0; ; round++) {
      await pause(earlyGaps[round] ?? probe.periodSeconds, launch.signal);
      if (launch.signal.aborted) return;
      if (Date.now() - startedAt < (probe.initialDelaySeconds ?? 0) * 1000) continue;
      const error = await image.probe?.(launch, probe).catch((error) => error);
      if (launch.signal.aborted) return;
      if (error) launch.worker.event('Warning', 'Unhealthy', `${kind} probe failed: ${error.message}`);
      [passes, failures] = error ? [0, failures + 1] : [passes + 1, 0];
      if (passes === probe.successThreshold || failures === probe.failureThreshold) yield !error;
    }
  }

  async function followLiveness() {
    for await (const isAlive of verdicts('Liveness', livenessProbe)) if (!isAlive) kill();
  }

  if (startupProbe && !(await verdicts('Startup', startupProbe).next()).value) return kill();
  update({ started: true, ready: !readinessProbe });
  if (livenessProbe) void followLiveness();
  if (!readinessProbe) return;
  const gaps = startupProbe ? [0, 1] : earlyProbeGaps;
  for await (const ready of verdicts('Readiness', readinessProbe, gaps)) update({ ready });
}
