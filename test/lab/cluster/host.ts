import { execFileSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  bridgedPodPrefix,
  dnsIp,
  type LabPaths,
  type LabSettings,
  serviceRange,
  simulatedPodPrefix,
} from '../layout.ts';

export const podBridge = 'pods';
export const podPrefixOf = ({ guest }: LabSettings) => guest?.podPrefix ?? bridgedPodPrefix;

/** Gives the lab's namespaces their network, and an /etc that suits the lab's one user. */
export function setUpHost(settings: LabSettings, { state, home }: LabPaths) {
  ip(
    'link set lo up',
    `route add local ${serviceRange} dev lo`,
    `route add local ${simulatedPodPrefix}.0.0/16 dev lo`,
    // Without an address of its own, a bridge takes a port's, and changes it as pods come and go.
    `link add ${podBridge} address 02:00:00:00:00:01 type bridge`,
    `address add ${podPrefixOf(settings)}.0.1/16 dev ${podBridge}`,
    `link set ${podBridge} up`,
  );
  execFileSync('mount', ['-t', 'tmpfs', 'state', state]);
  if (settings.guest) return;
  const etc = {
    'resolv.conf': `nameserver ${dnsIp}\n`,
    'nsswitch.conf': 'passwd: files\ngroup: files\nhosts: files dns\n',
    passwd: `root:x:0:0:Lab:${home}:/bin/sh\n`,
  };
  for (const [name, content] of Object.entries(etc)) {
    writeFileSync(join(state, name), content);
    execFileSync('mount', ['--bind', join(state, name), join('/etc', name)]);
  }
  // Seen from a user namespace, the host's files belong to nobody, and ssh refuses such settings.
  if (existsSync('/etc/ssh')) execFileSync('mount', ['-t', 'tmpfs', 'ssh', '/etc/ssh']);
}

export function claimAddress(address: string) {
  ip(`address replace ${address}/32 dev lo`);
}

export function releaseAddress(address: string) {
  ip(`address del ${address}/32 dev lo`);
}

export function ip(...commands: string[]) {
  execFileSync('ip', ['-batch', '-'], { input: commands.join('\n') });
}
