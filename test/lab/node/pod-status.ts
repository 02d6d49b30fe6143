import { timestamp } from '../kube/kinds.ts';
import type { ContainerWorker } from './container.ts';
import type { PodWorker } from './pod.ts';

/** The status that a kubelet would report. `previous` supplies the times of earlier changes. */
export function podStatus(worker: PodWorker, previous: any) {
  const { initContainers, containers, network, node } = worker;
  const phase = phaseOf(worker);

  function condition(type: string, holds: boolean, reason?: string, message?: string) {
    const status = holds ? 'True' : 'False';
    const earlier = previous?.conditions.find((it) => it.type === type && it.status === status);
    return {
      type,
      status,
      reason: (!holds && reason) || null,
      message: (!holds && message) || null,
      lastTransitionTime: earlier?.lastTransitionTime ?? timestamp(),
    };
  }

  const incomplete = initContainers.filter((it) => it.mustComplete && !it.hasSucceeded);
  const unready = containers.filter(({ status }) => !status.ready);
  const whyUnready = {
    Succeeded: ['PodCompleted'],
    Failed: ['PodFailed'],
  }[phase] ?? ['ContainersNotReady', listing('unready', unready)];
  return structuredClone({
    phase,
    observedGeneration: worker.pod.metadata.generation,
    startTime: previous?.startTime ?? timestamp(),
    hostIP: node.ip,
    hostIPs: [{ ip: node.ip }],
    ...(network && { podIP: network.ip, podIPs: [{ ip: network.ip }] }),
    conditions: [
      condition('PodReadyToStartContainers', Boolean(network) && !worker.isFinished),
      condition(
        'Initialized',
        incomplete.length === 0,
        'ContainersNotInitialized',
        listing('incomplete', incomplete),
      ),
      condition('Ready', unready.length === 0, ...whyUnready),
      condition('ContainersReady', unready.length === 0, ...whyUnready),
    ],
    initContainerStatuses: initContainers.map(({ status }) => status),
    containerStatuses: containers.map(({ status }) => status),
  });
}

function phaseOf({ isFinished, containers }: PodWorker): string {
  if (isFinished) return containers.every((it) => it.hasSucceeded) ? 'Succeeded' : 'Failed';
  return containers.every(({ status }) => status.containerID) ? 'Running' : 'Pending';
}

function listing(state: string, containers: ContainerWorker[]): string {
  return `containers with ${state} status: [${containers.map(({ spec }) => spec.name).join(' ')}]`;
}
