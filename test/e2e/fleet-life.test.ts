// A fleet of its own through what takes too long for every run: hosts, crashes, and changes of operators.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { startLab, type Lab } from '../lab/harness.ts';
import { runCrashing } from './support/crashes.ts';
import { testsEverything } from './support/everything.ts';

describe.runIf(testsEverything)('a fleet', { timeout: 900_000 }, () => {
  let lab: Lab;
  const words = (line: string) => line.split(' ');
  const pcloud = (line: string, env = {}) => lab.output(['pcloud', ...words(line)], { env });
  const machineOf = (name: string) => ({
    XDG_CONFIG_HOME: join(lab.paths.work, name, 'config'),
    XDG_CACHE_HOME: join(lab.paths.work, name, 'cache'),
    KUBECONFIG: join(lab.paths.work, name, 'kubeconfig'),
  });
  const members = async () => JSON.parse(await pcloud('cluster list -o json'));

  /** Kills the command at each of a seeded share of its points in turn, until a run gets through. */
  async function crashThrough(line: string, share: number) {
    const spare = [];
    let kills = 0;
    for (;;) {
      const { signal, exitCode, stderr, points } = await runCrashing(lab, words(line), { spare, share });
      if (signal !== 'SIGKILL') return (expect(exitCode, stderr).toBe(0), kills);
      spare.push(points.at(-1));
      kills++;
    }
  }

  beforeAll(async () => {
    lab = await startLab();
    await pcloud('bootstrap');
  });
  afterAll(() => lab?.stop());

  test('an import and a removal survive being killed, and the cluster can join again', async () => {
    const edge = await lab.addCluster('edge');
    const { addressPool, chartsDir } = edge.settings;
    const add = `cluster add edge --from-context edge --address-pool ${addressPool} --charts-dir ${chartsDir}`;
    expect(await crashThrough(add, 0.3)).toBeGreaterThan(4);
    expect(await members()).toMatchObject([{ name: 'edge', setUp: 'ready' }]);
    const tokens = await lab.get(...words('secrets -n kube-system -l pcloud/fleet --context edge'));
    expect(tokens.items).toHaveLength(1);

    expect(await crashThrough('cluster remove edge --yes', 1)).toBeGreaterThan(4);
    expect(await members()).toEqual([]);
    await pcloud(add);
    await pcloud('env create home --cluster edge');
    await pcloud('cluster remove edge --dead --yes');
    await edge.remove();
  });

  test('the custom and the provisioned member of the example come up on hosts', async () => {
    const [depot, cloud] = await Promise.all([
      lab.addSite('depot', { bastion: true, hosts: 1 }),
      lab.addSite('cloud-1', { hosts: 1 }),
    ]);
    const bin = join(lab.paths.work, 'bin');
    mkdirSync(bin);
    const tofu = `#!/bin/sh\necho "$2" >> tofu.log\n[ "$2" = apply ] && echo Applied || echo '["${cloud.hosts[0].address}"]'\n`;
    writeFileSync(join(bin, 'tofu'), tofu, { mode: 0o755 });
    const example = parse(readFileSync('environments/fleet/fleet.yaml', 'utf8'));
    const [custom, provisioned] = example.members.slice(2);
    Object.assign(custom, depot.settings);
    custom.machines.bastion.host = depot.bastion.address;
    custom.machines.pools[0].hosts = [depot.hosts[0].address];
    Object.assign(provisioned, cloud.settings);
    writeFileSync(
      join(lab.paths.work, 'fleet.yaml'),
      stringify({ ...example, members: [custom, provisioned] }),
    );

    const script = `PATH=${bin}:$PATH pcloud cluster add -f fleet.yaml --all-at-once`;
    await lab.output(['sh', '-c', `${script} && ${script}`], { env: depot.env });
    expect(readFileSync(join(lab.paths.work, 'tofu.log'), 'utf8')).toBe('apply\noutput\n');
    expect(await members()).toMatchObject([
      { name: 'cloud-1', kind: 'provisioned', setUp: 'ready' },
      { name: 'depot', kind: 'custom', setUp: 'ready' },
    ]);
    await pcloud('env create home --cluster depot');
    expect(await pcloud('node list --cluster depot')).toContain('depot-1');

    await pcloud('cluster remove cloud-1 --yes');
    expect(await lab.output(words('kubectl config get-contexts -o name'))).not.toContain('cloud-1');
    await cloud.hosts[0].powerOff();
  });

  test('a second operator reaches a member from git alone, and shuts the first one out of it', async () => {
    const [{ name: first }] = parse(
      await pcloud('clone first').then(() => lab.output(['cat', 'first/access.yaml'])),
    ).operators;
    const { kubeconfig } = JSON.parse(await pcloud('cluster status depot -o json'));
    const ada = machineOf('ada');
    await pcloud('keys add ada --out ada-keys');
    await pcloud('connect ada-keys', ada);
    await pcloud('app install podinfo --env home --cluster depot', ada);

    await pcloud(`keys remove ${first} --yes`, ada);
    for (const way of [`--kubeconfig ${kubeconfig}`, '--context depot']) {
      const logs = () => lab.pcloud(...words(`app logs podinfo --env home ${way}`));
      await expect.poll(logs, { message: way }).toMatchObject({ exitCode: 1 });
    }
    await pcloud('env create later --cluster depot', ada);
  });

  test('the first cluster, restored at another address and on a new machine, runs its members again', async () => {
    const ada = machineOf('ada');
    const spare = await lab.addCluster('spare');
    await pcloud('backup --out fleet.age', ada);
    await lab.output(words('kubectl scale deployment soft-serve -n soft-serve --replicas=0'));
    const key = join(lab.paths.work, 'recovery.agekey');
    writeFileSync(key, await pcloud('keys export'));

    const fresh = { ...machineOf('fresh'), KUBECONFIG: spare.paths.kubeconfig };
    await pcloud(`restore fleet.age --key ${key} --address-pool ${spare.settings.addressPool}`, fresh);
    await pcloud('cluster relink depot', fresh);
    expect(await pcloud('cluster relink depot', fresh)).toContain('Nothing to change');
    await pcloud('app install podinfo --env later --cluster depot', fresh);
  });
});
