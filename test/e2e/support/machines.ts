import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import type { Lab } from '../../lab/harness.ts';
import type { LabSite } from '../../lab/launch/handles.ts';

/** Where a site's hosts get k3s. */
export function mirrorOf({ mirror }: LabSite) {
  return {
    releasesUrl: `${mirror}/k3s-io/k3s/releases/download`,
    channelsUrl: `${mirror}/v1-release/channels`,
  };
}

/** Writes the file of `cluster up` for a site, and returns its name. */
export function writeClusterFile(lab: Lab, name: string, site: LabSite, machines: object, settings = {}) {
  const { user } = site.hosts[0];
  const bastion = site.bastion && { host: site.bastion.address, user };
  const file = {
    name,
    ...site.settings,
    ...settings,
    machines: { bastion, ssh: { user }, k3s: mirrorOf(site), ...machines },
  };
  writeFileSync(join(lab.paths.work, `${name}.yaml`), stringify(file));
  return `${name}.yaml`;
}
