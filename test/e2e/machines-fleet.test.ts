// Two operators, a first cluster and a member, all on lab hosts: each test starts where the one before it stopped.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { type Lab, startLab } from '../lab/harness.ts';
import type { LabSite } from '../lab/launch/handles.ts';
import { testsEverything } from './support/everything.ts';
import { mirrorOf, writeClusterFile } from './support/machines.ts';
import { otherMachine } from './support/other-machine.ts';

describe.runIf(testsEverything)('a fleet on hosts', { timeout: 600_000 }, () => {
  let lab: Lab;
  let home: LabSite, edge: LabSite;
  let desktop: ReturnType<typeof otherMachine>;

  const pcloud = (words: string, env = {}) => lab.output(['pcloud', ...words.split(' ')], { env });
  const poolsOf = ({ hosts }: LabSite) => [
    { name: 'main', role: 'server', hosts: hosts.map(({ address }) => address) },
  ];
  const statusesOnDesktop = () =>
    Promise.all(
      ['home', 'edge'].map(
        async (context) => (await desktop.run('kubectl', '--context', context, 'get', 'nodes')).exitCode,
      ),
    );

  beforeAll(async () => {
    lab = await startLab({ nodes: 0 });
    [home, edge] = await Promise.all([
      lab.addSite('home', { hosts: [{}, { family: 'redhat' }, {}] }),
      lab.addSite('edge', { hosts: 1 }),
    ]);
    desktop = otherMachine(lab, 'desktop');
    await pcloud(`cluster up -f ${writeClusterFile(lab, 'home', home, { pools: poolsOf(home) })}`);
  }, 600_000);
  afterAll(() => lab?.stop());

  test('the contexts that an operator got over SSH end with that operator', async () => {
    await pcloud('keys add desktop --out desktop-keys');
    await pcloud('connect desktop-keys', desktop.env);
    await pcloud('cluster up -f home.yaml', desktop.env);
    const machines = { ssh: { user: edge.hosts[0].user }, k3s: mirrorOf(edge), pools: poolsOf(edge) };
    const members = [{ name: 'edge', ...edge.settings, machines }];
    writeFileSync(join(lab.paths.work, 'fleet.yaml'), stringify({ members }));
    await pcloud('cluster add -f fleet.yaml --retries 0', desktop.env);
    expect(await statusesOnDesktop()).toEqual([0, 0]);

    await pcloud('keys remove desktop --yes');
    expect(await statusesOnDesktop()).toEqual([1, 1]);
  });

  test('live servers leave, down to one', async () => {
    const [first, second, third] = home.hosts;
    for (const { name } of [first, third]) await pcloud(`node remove ${name} --yes`);
    expect(JSON.parse(await pcloud('node list -o json'))).toMatchObject([{ name: second.name }]);
  });

  test('a member goes down, comes back as it is told to, and is deleted', async () => {
    const down = 'cluster down --cluster edge --confirm edge';
    const file = writeClusterFile(lab, 'edge', edge, { pools: poolsOf(edge) });
    const wayBack = [...(await pcloud(down)).matchAll(/`pcloud (.*?)`/g)];
    expect(wayBack).toHaveLength(2);
    for (const [, words] of wayBack) await pcloud(words.replace('FILE', file));
    expect(await pcloud(`${down} --delete-data`)).toContain('Its data is deleted');
    await pcloud('cluster remove edge --dead --yes');
  });
});
