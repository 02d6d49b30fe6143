import { join } from 'node:path';
import { mirrorOf, writeClusterFile } from '../e2e/support/machines.ts';
import { startLab, type Lab } from '../lab/harness.ts';
import type { LabSite } from '../lab/launch/handles.ts';
import type { Side } from './side.ts';
import type { Sample } from './trial.ts';

const [servers, workers] = [3, 7];

const delays = {
  'k3s on 10 hosts, no delays': { installSeconds: 0, k3sSeconds: 0 },
  'k3s on 10 hosts, 5 s for packages and 5 s for k3s': { installSeconds: 5, k3sSeconds: 5 },
};

/** From ten bare hosts to ten labelled, Ready nodes and a working kubeconfig. Bootstrap is timed on its own. */
export async function hostsScenario(side: Side): Promise<Sample[]> {
  const samples: Sample[] = [];
  for (const [job, seconds] of Object.entries(delays)) {
    const lab = await startLab({ nodes: 0 });
    try {
      const site = await lab.addSite('bench', { hosts: servers + workers, ...seconds });
      const start = performance.now();
      await (side.name === 'pcloud' ? withPcloud : withSsh)(lab, site);
      samples.push({ job, side: side.name, seconds: (performance.now() - start) / 1000 });
      await checkNodes(lab);
    } finally {
      await lab.stop();
    }
  }
  return samples;
}

async function withPcloud(lab: Lab, site: LabSite) {
  const addresses = site.hosts.map(({ address }) => address);
  const pools = [
    { name: 'servers', role: 'server', hosts: addresses.slice(0, servers) },
    { name: 'workers', role: 'worker', hosts: addresses.slice(servers) },
  ];
  await lab.output([
    'pcloud',
    'cluster',
    'up',
    '--no-bootstrap',
    '-f',
    writeClusterFile(lab, 'bench', site, { pools }),
  ]);
}

function withSsh(lab: Lab, site: LabSite) {
  const script = join(import.meta.dirname, 'stock/hosts.sh');
  const env = { RELEASES: mirrorOf(site).releasesUrl, LOGIN: site.hosts[0].user, SERVERS: `${servers}` };
  return lab.output(['bash', '-euo', 'pipefail', script, ...site.hosts.map(({ address }) => address)], {
    env,
  });
}

async function checkNodes(lab: Lab) {
  const { items } = await lab.get('nodes', '-l', 'pcloud/pool');
  const ready = items.filter(({ status }) =>
    status.conditions.some((it) => it.type === 'Ready' && it.status === 'True'),
  );
  if (ready.length !== servers + workers)
    throw new Error(`only ${ready.length} nodes are labelled and Ready`);
}
