import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Host } from '../hosts/host.ts';
import { linkRealPrograms } from '../hosts/real-programs.ts';
import { mirrorUrl, startMirror } from '../k3s/mirror.ts';
import { installStockK3s } from '../k3s/stock-install.ts';
import { nodeIp } from '../layout.ts';
import type { World } from './calls.ts';
import { hiddenSegment, openSegment, type Segment } from './network.ts';
import {
  hostDefaults,
  type SiteDescription,
  siteDefaults,
  type SiteOptions,
  withDefaults,
} from './options.ts';

/** What all hosts of a lab have in common. */
export type Commons = Awaited<ReturnType<typeof prepareCommons>>;
let prepared: Promise<Commons> | undefined;

export async function addSite(world: World, name: string, given?: SiteOptions): Promise<SiteDescription> {
  const { hosts: wanted, bastion: hasBastion, ...shared } = withDefaults(siteDefaults, given);
  const list = typeof wanted === 'number' ? Array.from({ length: wanted }, () => ({})) : wanted;
  const options = list.map((it) => withDefaults(hostDefaults, it));
  if (options.length > 80) throw new Error('a site has at most 80 hosts');
  const segment = hasBastion ? hiddenSegment : openSegment;
  const { prefix, settings } = world.network.allot(name, segment);
  const commons = await (prepared ??= prepareCommons(world));

  async function add(hostName: string, own: typeof hostDefaults, addresses: [Segment, string][]) {
    const host = new Host(world, commons, hostName, { ...shared, ...own }, addresses);
    world.hosts.set(hostName, host);
    world.network.name(`${hostName}.${settings.domain}`, host.address);
    await host.create();
    if (own.stockK3s) await installStockK3s(host, own.stockK3s);
    return host.description;
  }

  world.network.name(`api.${settings.domain}`, nodeIp(0, prefix));
  const bastionAddresses = [openSegment, hiddenSegment].map((it): [Segment, string] => [
    it,
    `${prefix.replace(segment.prefix, it.prefix)}.10`,
  ]);
  const [bastion, ...hosts] = await Promise.all([
    hasBastion ? add(`${name}-bastion`, hostDefaults, bastionAddresses) : undefined,
    ...options.map((own, index) => add(`${name}-${index + 1}`, own, [[segment, nodeIp(index, prefix)]])),
  ]);
  const env = { NODE_EXTRA_CA_CERTS: commons.mirrorCaFile, CURL_CA_BUNDLE: commons.mirrorCaFile };
  return { hosts, bastion, settings, mirror: mirrorUrl, env };
}

async function prepareCommons(world: World) {
  const key = join(world.paths.home, '.ssh/id_ed25519');
  mkdirSync(join(key, '..'), { recursive: true, mode: 0o700 });
  if (!existsSync(key)) execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
  return {
    authorizedKey: readFileSync(`${key}.pub`, 'utf8'),
    realPrograms: linkRealPrograms(join(world.paths.state, 'real-programs')),
    mirrorCaFile: await startMirror(world),
  };
}
