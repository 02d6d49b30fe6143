// The first program in the namespaces of a lab, or of a cluster added to one. It prints a line once it is up.
import { setMaxListeners } from 'node:events';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { Api } from '../kube/api.ts';
import { named } from '../kube/kinds.ts';
import { reconcile, type Scope, until } from '../kube/watch.ts';
import { answerCalls } from '../launch/ask.ts';
import { labPaths, type LabPaths, type LabSettings } from '../layout.ts';
import { Nodes } from '../node/nodes.ts';
import type { KeyPair } from './certificates.ts';
import { startControlPlane } from './control-plane.ts';
import { createCredentials } from './credentials.ts';
import { clusterIp, serveDns } from './dns.ts';
import { Forwarders } from './forwarders.ts';
import { serveAsGuest } from './guest.ts';
import { setUpHost } from './host.ts';

export interface Cluster extends Scope {
  settings: LabSettings;
  paths: LabPaths;
  ca: KeyPair;
  services: any[];
}

process.stdin.on('end', () => process.exit()).resume();
setMaxListeners(0);

const settings: LabSettings = JSON.parse(process.argv[2]!);
const paths = labPaths(settings.folder);
const log = (line: string) => appendFileSync(join(paths.logs, 'lab.log'), `${line}\n`);
// One pod's trouble must not take the whole lab down.
process.on('unhandledRejection', (error: any) => log(error.stack));
const services: any[] = [];
setUpHost(settings, paths);
serveDns(settings.namesFile, () => services);

const calls = settings.guest || settings.nodes > 0 ? await startCluster() : {};
let sites: Promise<(method: string, args: any[]) => Promise<unknown>>;
await answerCalls(paths.controlSocket, async (method, args) => {
  if (Object.hasOwn(calls, method)) return calls[method](...args);
  sites ??= import('../sites/calls.ts').then(({ offerSites }) => offerSites(settings, log));
  return (await sites)(method, args);
});
process.stdout.write('up\n');

/** Resolves to the calls that the cluster answers. */
async function startCluster() {
  const { ca, server, admin } = await createCredentials(
    paths,
    settings.guest ? [settings.guest.address] : [],
  );
  const api = new Api({ ca: ca.cert, ...admin });
  const cluster: Cluster = { api, signal: new AbortController().signal, log, settings, paths, ca, services };
  const { restartApiServer, restartAll } = await startControlPlane(paths, api);

  const forwarders = new Forwarders(log);
  void reconcile(cluster, ['Service', 'EndpointSlice'], (current, slices) => {
    services.splice(0, Infinity, ...current);
    forwarders.update(services, slices, clusterIp);
  });
  const nodes = new Nodes(cluster, server);
  await nodes.addSimulated();
  // No pod can start before the controller manager has made these two.
  await until(
    cluster,
    ['ServiceAccount', 'ConfigMap'],
    (accounts, maps) => named(accounts, 'default', 'default') && named(maps, 'kube-root-ca.crt', 'default'),
  );
  const cutPower = () => nodes.cutPower(restartAll);
  return { restartApiServer, cutPower, ...(settings.guest && serveAsGuest(cluster, nodes, admin)) };
}
