import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import type { Credentials } from '../cluster/credentials.ts';
import { ip } from '../cluster/host.ts';
import { createNetwork } from '../cluster/network-namespace.ts';
import { call } from '../launch/ask.ts';
import { labPaths } from '../layout.ts';
import type { World } from './calls.ts';
import type { Segment } from './network.ts';

export type GuestCluster = Awaited<ReturnType<typeof startGuestCluster>>;

let guestsSoFar = 0;

/** Runs the lab's cluster program once more, in namespaces of its own, plugged into `segment`. */
export async function startGuestCluster(
  world: World,
  name: string,
  segment: Segment,
  { nodes = 0, nodePrefix = '' } = {},
) {
  const index = ++guestsSoFar;
  const guest = { address: `${segment.prefix}.255.${index}`, podPrefix: `10.${100 + index}`, nodePrefix };
  const paths = labPaths(join(world.paths.folder, 'clusters', name));
  for (const folder of [paths.logs, paths.volumes, paths.state]) mkdirSync(folder, { recursive: true });
  symlinkSync(world.paths.bundles, paths.bundles);
  const namespace = join(world.paths.state, `cluster-${index}`);
  const cable = world.network.cable(segment, guest.address);
  await createNetwork(namespace, [cable], segment.gateway);
  // There is no address translation, so answers to its pods need a route.
  ip(`route replace ${guest.podPrefix}.0.0/16 via ${guest.address} dev ${segment.bridge} onlink`);

  const settings = { ...world.settings, folder: paths.folder, nodes, guest };
  const child = spawn('nsenter', [
    ...[`--net=${namespace}`, 'unshare', '--mount', '--pid', '--fork', '--kill-child', '--mount-proc'],
    ...['sh', '-c', '"$@"; exit', 'lab', process.execPath, process.argv[1]!, JSON.stringify(settings)],
  ]);
  const closed = once(child, 'close');
  const errors = text(child.stderr);
  const isUp = await Promise.race([once(child.stdout, 'data').then(() => true), closed.then(() => false)]);
  if (!isUp) throw new Error(`the cluster ${name} did not start:\n${await errors}`);
  void errors.then((output) => process.stderr.write(output));

  const credentials: Credentials = await call(paths.controlSocket, 'credentials');
  return {
    paths,
    address: guest.address,
    credentials,
    call: (method: string, ...args: unknown[]) => call(paths.controlSocket, method, ...args),
    plug: (isPlugged: boolean) => ip(`link set ${cable.link} ${isPlugged ? 'up' : 'down'}`),
    async remove() {
      child.stdin.destroy();
      await closed;
      ip(`link delete ${cable.link}`);
    },
  };
}
