import { randomUUID } from 'node:crypto';
import type { Host } from '../hosts/host.ts';
import { Api } from '../kube/api.ts';
import type { Scope } from '../kube/watch.ts';
import { coalesce, pause } from '../kube/waiting.ts';
import { apiPort } from '../layout.ts';
import { type GuestCluster, startGuestCluster } from '../sites/guest-cluster.ts';
import type { Segment } from '../sites/network.ts';
import { dataFolder } from './config.ts';
import { watchNodes } from './node-controller.ts';
import type { Run } from './run.ts';
import { runServiceLb } from './service-lb.ts';

export const sqliteFile = `${dataFolder}/server/db/state.db`;
export const etcdFolder = `${dataFolder}/server/db/etcd`;
export const etcdFile = `${etcdFolder}/member/snap/db`;
export const agentCaFile = `${dataFolder}/agent/server-ca.crt`;

export interface Member {
  nodeName: string;
  address: string;
}

/** The state that a k3s cluster's servers share. Each server's datastore file holds only its `id`. */
export class K3sCluster {
  readonly id = randomUUID();
  readonly caCert: string;
  readonly scope: Scope;
  /** On the certificate, which k3s shares among its servers. */
  readonly names = new Set(['127.0.0.1', 'localhost', 'kubernetes', 'kubernetes.default']);
  /** The servers that run now. */
  readonly servers = new Set<Run>();
  /** Of etcd, by name. */
  readonly members = new Map<string, Member>();
  /** The node that each host has containers of. */
  readonly nodeNames = new Map<Host, string>();
  /** The packaged components that are in place. */
  readonly deployed = new Set<string>();
  agentPassword?: string;
  usesEtcd = false;
  hasServiceLb = false;
  readonly certify = coalesce(() => this.guest.call('certify', [...this.names]));
  private readonly end = new AbortController();

  static async found({ host, config }: Run, password: string): Promise<K3sCluster> {
    const { world, segment } = host;
    const guest = await startGuestCluster(world, `k3s-${host.name}-${randomUUID().slice(0, 4)}`, segment);
    return new K3sCluster(host, segment, guest, password, config.critical());
  }

  private constructor(
    private readonly founder: Host,
    readonly segment: Segment,
    readonly guest: GuestCluster,
    readonly password: string,
    public critical: Record<string, string>,
  ) {
    const { ca, admin } = guest.credentials;
    this.caCert = ca.cert;
    const api = new Api({ ca: ca.cert, ...admin, ...this.backend(apiPort) });
    this.scope = { api, signal: this.end.signal, log: founder.world.log };
    founder.world.k3sClusters.set(this.id, this);
    watchNodes(this);
    void runServiceLb(this);
    void this.watchDisks();
  }

  /** A connection from the router's own address passes into a hidden segment. */
  backend(port: number) {
    return { host: this.guest.address, port, localAddress: this.segment.gateway };
  }

  isServedBy(address: string): boolean {
    return [...this.servers].some(({ host }) => host.address === address);
  }

  get hasQuorum(): boolean {
    return this.usesEtcd ? this.isMajorityUp([...this.members.values()]) : this.servers.size > 0;
  }

  isMajorityUp(members: Member[]): boolean {
    return members.filter(({ address }) => this.isServedBy(address)).length > members.length / 2;
  }

  async stopContainers(host: Host) {
    const name = this.nodeNames.get(host);
    if (this.nodeNames.delete(host)) await this.guest.call('stopContainers', name);
  }

  /** Files can be deleted by any means, and a removed k3s says nothing. */
  private async watchDisks() {
    const { world } = this.founder;
    const holdsData = ({ disk }: Host) => [sqliteFile, etcdFile].some((file) => disk.read(file) === this.id);
    do {
      await pause(0.5);
      for (const host of this.nodeNames.keys())
        if (!host.disk.has(agentCaFile)) await this.stopContainers(host);
    } while (this.servers.size > 0 || [...world.hosts.values()].some(holdsData));
    world.k3sClusters.delete(this.id);
    this.end.abort();
    await this.guest.remove();
  }
}
