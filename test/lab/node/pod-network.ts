import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { podBridge } from '../cluster/host.ts';
import { createNetwork } from '../cluster/network-namespace.ts';
import { simulatedPodPrefix } from '../layout.ts';

const run = promisify(execFile);
let podsSoFar = 0;

export interface PodNetwork {
  ip: string;
  /** The file that holds the pod's network namespace, if it has one. */
  namespace?: string;
}

export function simulatedNetwork(): PodNetwork {
  return { ip: nextAddress(simulatedPodPrefix) };
}

export async function bridgedNetwork(namespace: string, prefix: string): Promise<PodNetwork> {
  const address = nextAddress(prefix);
  await createNetwork(namespace, [{ link: `pod${podsSoFar}`, bridge: podBridge, address }], `${prefix}.0.1`);
  return { ip: address, namespace };
}

export async function releaseNetwork(network?: PodNetwork) {
  if (network?.namespace) await run('umount', ['--lazy', network.namespace]);
}

function nextAddress(prefix: string): string {
  podsSoFar++;
  return `${prefix}.${Math.floor(podsSoFar / 250)}.${2 + (podsSoFar % 250)}`;
}
