import { parse } from 'yaml';
import type { Call } from '../hosts/call.ts';

export type Role = 'server' | 'agent';

/** Ends k3s with a line at the level `fatal`. */
export class Fatal extends Error {}

export const configFolder = '/etc/rancher/k3s';
export const dataFolder = '/var/lib/rancher/k3s';

const words = (text: string) => text.trim().split(/\s+/);

// The flags that the stand-in acts on, and those that would change nothing that a lab can show.
const agentFlags =
  words(`debug token token-file server node-name node-ip node-external-ip node-label node-taint
  flannel-iface kubelet-arg kube-proxy-arg selinux snapshotter private-registry resolv-conf pause-image
  protect-kernel-defaults prefer-bundled-bin disable-default-registry-endpoint`);
const serverFlags = words(`agent-token agent-token-file cluster-init tls-san tls-san-security disable
  advertise-address write-kubeconfig-mode cluster-cidr service-cidr cluster-dns cluster-domain
  service-node-port-range secrets-encryption secrets-encryption-provider flannel-backend flannel-ipv6-masq
  flannel-external-ip egress-selector-mode embedded-registry disable-cloud-controller disable-helm-controller
  disable-network-policy disable-kube-proxy kube-apiserver-arg kube-controller-manager-arg kube-scheduler-arg
  etcd-arg etcd-expose-metrics etcd-disable-snapshots etcd-snapshot-schedule-cron etcd-snapshot-retention
  etcd-snapshot-compress default-local-storage-path`);
const variables = {
  token: 'K3S_TOKEN',
  'token-file': 'K3S_TOKEN_FILE',
  'agent-token': 'K3S_AGENT_TOKEN',
  'agent-token-file': 'K3S_AGENT_TOKEN_FILE',
  server: 'K3S_URL',
  'node-name': 'K3S_NODE_NAME',
  'cluster-init': 'K3S_CLUSTER_INIT',
  'write-kubeconfig-mode': 'K3S_KUBECONFIG_MODE',
};

/** What all servers of a cluster must agree on, with the defaults. */
const criticalDefaults = {
  'cluster-cidr': '10.42.0.0/16',
  'service-cidr': '10.43.0.0/16',
  'cluster-dns': '10.43.0.10',
  'cluster-domain': 'cluster.local',
  'flannel-backend': 'vxlan',
  'egress-selector-mode': 'agent',
  'secrets-encryption-provider': 'aescbc',
  ...Object.fromEntries(
    words(`secrets-encryption embedded-registry flannel-ipv6-masq flannel-external-ip disable-cloud-controller
      disable-helm-controller disable-network-policy`).map((flag) => [flag, 'false']),
  ),
};

/** A start's flags: the config files' first, then the command line's. Variables fill what both leave out. */
export class Config {
  private readonly values = new Map<string, string[]>();

  constructor(
    readonly role: Role,
    args: string[],
    private readonly call: Call,
  ) {
    this.readFiles();
    for (const [index, word] of args.entries()) {
      if (!word.startsWith('-')) continue;
      const next = args[index + 1];
      const [name, value = next && !next.startsWith('-') ? next : 'true'] = word
        .replace(/^-+/, '')
        .split(/=(.*)/s);
      this.values.set(name!, [...(this.values.get(name!) ?? []), value]);
    }
    const known = [...agentFlags, ...(role === 'server' ? serverFlags : [])];
    const unknown = [...this.values.keys()].find((name) => !known.includes(name));
    if (unknown) throw new Fatal(`flag provided but not defined: -${unknown}`);
  }

  get(name: string): string | undefined {
    return this.values.get(name)?.at(-1) || this.call.env[variables[name]] || undefined;
  }

  list(name: string): string[] {
    return (this.values.get(name) ?? []).flatMap((value) => value.split(',')).filter(Boolean);
  }

  critical(): Record<string, string> {
    const values = Object.entries(criticalDefaults).map(([name, usual]) => [name, this.get(name) ?? usual]);
    return {
      ...Object.fromEntries(values),
      'disable-service-lb': `${this.list('disable').includes('servicelb')}`,
    };
  }

  /** For the annotation that shows them. */
  redactedArgs(): string[] {
    const shown = [...this.values].flatMap(([name, values]) =>
      values.flatMap((value) => [`--${name}`, /^(agent-)?token$/.test(name) ? '********' : value]),
    );
    return [this.role, ...shown];
  }

  /** A later file replaces a key's value, or adds to it if the key ends in `+`. */
  private readFiles() {
    const { disk } = this.call.host;
    const main = `${configFolder}/config.yaml`;
    const dropIns = disk.list(`${main}.d`).filter((name) => /\.ya?ml$/i.test(name));
    for (const file of [main, ...dropIns.map((name) => `${main}.d/${name}`)]) {
      for (const [key, value] of Object.entries(parseFile(disk.read(file) ?? ''))) {
        const name = key.replace(/\+$/, '');
        const earlier = key === name ? [] : (this.values.get(name) ?? []);
        this.values.set(name, [...earlier, ...[value ?? ''].flat().map(String)]);
      }
    }
  }
}

function parseFile(text: string): object {
  try {
    return parse(text, { version: '1.1' }) ?? {};
  } catch (error: any) {
    throw new Fatal(`yaml: ${error.message.split('\n')[0]}`);
  }
}
