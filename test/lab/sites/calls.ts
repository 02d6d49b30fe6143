// The calls that add clusters and sites to a running lab, and act on them.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { parse, stringify } from 'yaml';
import { kubeconfigFor } from '../cluster/credentials.ts';
import type { Host } from '../hosts/host.ts';
import type { K3sCluster } from '../k3s/cluster.ts';
import { apiPort, labPaths, type LabPaths, type LabSettings } from '../layout.ts';
import { type GuestCluster, startGuestCluster } from './guest-cluster.ts';
import { Network, openSegment } from './network.ts';
import { type ClusterDescription, type SiteOptions, withDefaults } from './options.ts';
import { addSite } from './site.ts';

export interface World {
  settings: LabSettings;
  paths: LabPaths;
  log(line: string): void;
  network: Network;
  hosts: Map<string, Host>;
  /** By ID. */
  k3sClusters: Map<string, K3sCluster>;
}

export function offerSites(settings: LabSettings, log: World['log']) {
  const paths = labPaths(settings.folder);
  const network = new Network(settings);
  const world: World = { settings, paths, log, network, hosts: new Map(), k3sClusters: new Map() };
  const clusters = new Map<string, GuestCluster>();
  const cluster = (name: string) => clusters.get(name) ?? fail(`there is no cluster ${name}`);
  const host = (name: string) => world.hosts.get(name) ?? fail(`there is no host ${name}`);

  const calls = {
    async addCluster(name: string, options?: { nodes?: number }): Promise<ClusterDescription> {
      const { nodes } = withDefaults({ nodes: 1 }, options);
      const { prefix, settings } = network.allot(name, openSegment);
      const guest = await startGuestCluster(world, name, openSegment, { nodes, nodePrefix: prefix });
      clusters.set(name, guest);
      const server = `https://${guest.address}:${apiPort}`;
      const own = kubeconfigFor(name, server, guest.credentials);
      // Its first kubeconfig works only inside its own network.
      writeFileSync(guest.paths.kubeconfig, stringify(own));
      addContext(paths.kubeconfig, own);
      return { context: name, server, settings, paths: guest.paths };
    },
    stop: (name: string) => cluster(name).plug(false),
    start: (name: string) => cluster(name).plug(true),
    remove: (name: string) => cluster(name).remove(),

    addSite: (name: string, options?: SiteOptions) => addSite(world, name, options),
    powerOff: (name: string) => host(name).powerOff(),
    powerOn: (name: string) => host(name).powerOn(),
    reinstall: (name: string) => host(name).reinstall(),
    changeHostKey: (name: string) => host(name).changeHostKey(),
    read: (name: string, path: string) => host(name).disk.read(path),
    run: (name: string, script: string) => host(name).run(script),
    commands: (name: string) => host(name).commands(),
  };
  return async (method: string, args: any[]) =>
    Object.hasOwn(calls, method)
      ? calls[method](...args)
      : fail(`the calls are ${Object.keys(calls).join(', ')}`);
}

function addContext(file: string, added: ReturnType<typeof kubeconfigFor>) {
  const present = existsSync(file) ? parse(readFileSync(file, 'utf8')) : undefined;
  const lists = ['clusters', 'users', 'contexts'].map((key) => [
    key,
    [...(present?.[key] ?? []), ...added[key]],
  ]);
  writeFileSync(file, stringify({ ...added, ...present, ...Object.fromEntries(lists) }), { mode: 0o600 });
}

function fail(message: string): never {
  throw new Error(message);
}
