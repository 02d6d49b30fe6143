import { basename } from 'node:path';
import { type Call, Failure, type StandIn } from '../hosts/call.ts';
import { runAgent } from './agent.ts';
import { Config, configFolder, dataFolder, Fatal } from './config.ts';
import { architectureOf, Run } from './run.ts';
import { runServer } from './server.ts';

/** The binary passes its own version, architecture and path ahead of the arguments. */
export const k3s: StandIn = async (call) => {
  const [version, architecture, path, ...args] = call.args as [string, string, string, ...string[]];
  if (architecture !== architectureOf(call.host)) throw new Failure(`${path}: Exec format error`, 126);
  const [command, ...rest] = basename(path) === 'kubectl' ? ['kubectl', ...args] : args;
  if (command === '--version' || command === '-v')
    return call.print(`k3s version ${version} (0000000)\ngo version go1.25.0`);
  if (command === 'kubectl') return kubectl(call, rest);
  try {
    if (!call.isRoot) throw new Fatal(`${command} must run as root`);
    if (command === 'etcd-snapshot' && rest[0] === 'save') return saveSnapshot(call, rest);
    if (command !== 'server' && command !== 'agent') throw new Failure(`No help topic for '${command}'`, 3);
    const run = new Run(call, version, new Config(command, rest, call));
    await run.perform(command === 'server' ? runServer : runAgent);
  } catch (error) {
    if (!(error instanceof Fatal)) throw error;
    throw new Failure(`time="${new Date().toISOString()}" level=fatal msg=${JSON.stringify(error.message)}`);
  }
};

/** The lab's real kubectl. */
function kubectl({ env, isRoot, host, exec }: Call, args: string[]) {
  const own = `${configFolder}/k3s.yaml`;
  const isNamed = env.KUBECONFIG || args.some((word) => word.startsWith('--kubeconfig'));
  if (!isRoot && !isNamed && host.disk.has(own)) {
    throw new Failure(`error: error loading config file "${own}": open ${own}: permission denied`);
  }
  exec(['/.lab/real/env', `KUBECONFIG=${env.KUBECONFIG || own}`, '/.lab/kubectl', ...args]);
}

function saveSnapshot({ host, warn }: Call, args: string[]) {
  const clusters = [...host.world.k3sClusters.values()];
  const cluster = clusters.find((it) => it.isServedBy(host.address));
  if (!cluster?.hasQuorum) throw new Fatal('see server log for details: connection refused');
  if (!cluster.usesEtcd) throw new Fatal('etcd datastore disabled');
  const prefix = args.includes('--name') ? args[args.indexOf('--name') + 1] : 'on-demand';
  const name = `${prefix}-${host.hostname}-${Math.floor(Date.now() / 1000)}`;
  host.disk.write(`${dataFolder}/server/db/snapshots/${name}`, cluster.id, 0o600);
  warn(`Snapshot ${name} saved.`);
}
