import { execFile } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import { bridge, ip } from '../cluster/host.ts';
import { bridgedPodPrefix, simulatedPodPrefix } from '../layout.ts';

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

export async function bridgedNetwork(namespace: string): Promise<PodNetwork> {
  const address = nextAddress(bridgedPodPrefix);
  const link = `pod${podsSoFar}`;
  await writeFile(namespace, '');
  await run('unshare', [`--net=${namespace}`, 'true']);
  ip(
    `link add ${link} type veth peer name eth0 netns ${namespace}`,
    `link set ${link} master ${bridge.name} up`,
  );
  const setUp = run('nsenter', [`--net=${namespace}`, 'ip', '-batch', '-']);
  setUp.child.stdin!.end(
    `link set lo up\naddress add ${address}/16 dev eth0\nlink set eth0 up\nroute add default via ${bridge.ip}\n`,
  );
  await setUp;
  return { ip: address, namespace };
}

export async function releaseNetwork(network?: PodNetwork) {
  if (network?.namespace) await run('umount', ['--lazy', network.namespace]);
}

function nextAddress(prefix: string): string {
  podsSoFar++;
  return `${prefix}.${Math.floor(podsSoFar / 250)}.${2 + (podsSoFar % 250)}`;
}
