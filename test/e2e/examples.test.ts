// Runs the first example in the help of each command, in the order of the tour.
import { mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { sharedLab, startLab, type Lab } from '../lab/harness.ts';
import { addressPool, ingressIp } from '../lab/layout.ts';
import { listedCommands } from '../unit/cli/commands.ts';
import { testsEverything } from './support/everything.ts';
import { writeClusterFile } from './support/machines.ts';
import { tour } from './support/tour.ts';

const commands = listedCommands();
const cwd = 'examples';
/** The addresses in the examples, each with the lab's own. */
const addresses: Record<string, string> = { '192.168.1.240-192.168.1.250': addressPool };
let lab: Lab;

async function addMachines() {
  const edge = await lab.addCluster('edge-1');
  const site = await lab.addSite('attic', { hosts: [{}, { hostname: 'worker-2' }] });
  const pools = [{ name: 'main', role: 'server', hosts: [site.hosts[0]!.address] }];
  const file = writeClusterFile(lab, 'attic', site, { pools });
  renameSync(join(lab.paths.work, file), join(lab.paths.work, cwd, 'cluster.yaml'));
  addresses['10.0.1.240-10.0.1.250'] = edge.settings.addressPool;
  addresses['192.168.1.14'] = site.hosts[1]!.address;
}

beforeAll(async () => {
  lab = await (testsEverything ? startLab() : sharedLab());
  mkdirSync(join(lab.paths.work, cwd));
  if (testsEverything) await addMachines();
});
afterAll(() =>
  testsEverything
    ? lab?.stop()
    : lab?.output('pcloud env delete home --delete-data --confirm home'.split(' ')),
);

test.each(tour.filter(({ always }) => always || testsEverything))(
  'pcloud $path',
  async ({ path, before = '', answers = '', check }) => {
    const example = Object.entries(addresses).reduce(
      (line, [theirs, ours]) => line.replace(theirs, ours),
      commands.find((command) => command.path === path)!.examples[0]!,
    );
    const script = `${before}\n{ ${example} ${answers}; } > printed.txt\nPRINTED=$(< printed.txt)\n${check}`;
    const env = { POOL: addressPool, INGRESS: ingressIp, CHARTS: lab.paths.charts };
    const { exitCode, stderr } = await lab.run(['bash', '-euxo', 'pipefail', '-c', script], { cwd, env });
    expect(exitCode, stderr).toBe(0);
  },
);
