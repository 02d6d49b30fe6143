// The first program in a lab's namespaces. It prints a line once the cluster is up.
import { setMaxListeners } from 'node:events';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { Api } from '../kube/api.ts';
import { named } from '../kube/kinds.ts';
import { reconcile, type Scope, until } from '../kube/watch.ts';
import { answerAt } from '../launch/ask.ts';
import { labPaths, type LabPaths, type LabSettings } from '../layout.ts';
import { startNodes } from '../node/nodes.ts';
import type { KeyPair } from './certificates.ts';
import { startControlPlane } from './control-plane.ts';
import { createCredentials } from './credentials.ts';
import { clusterIp, serveDns } from './dns.ts';
import { Forwarders } from './forwarders.ts';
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
setUpHost(paths);
const { ca, server, admin } = await createCredentials(paths);
const api = new Api({ ca: ca.cert, ...admin });
const log = (line: string) => appendFileSync(join(paths.logs, 'lab.log'), `${line}\n`);
const cluster: Cluster = {
  api,
  signal: new AbortController().signal,
  log,
  settings,
  paths,
  ca,
  services: [],
};
// One pod's trouble must not take the whole lab down.
process.on('unhandledRejection', (error: any) => log(error.stack));

serveDns(() => cluster.services);
await answerAt(paths.controlSocket, await startControlPlane(paths, api));

const forwarders = new Forwarders(log);
void reconcile(cluster, ['Service', 'EndpointSlice'], (services, slices) => {
  cluster.services = services;
  forwarders.update(services, slices, clusterIp);
});
await startNodes(cluster, server);
// No pod can start before the controller manager has made these two.
await until(
  cluster,
  ['ServiceAccount', 'ConfigMap'],
  (accounts, maps) => named(accounts, 'default', 'default') && named(maps, 'kube-root-ca.crt', 'default'),
);
process.stdout.write('up\n');
