import { PcloudError } from '../../model/errors.ts';
import type { MemberMachines } from '../../model/fleet-file.ts';
import { poolAddressesSchema, type PoolAddresses } from '../../model/fleet.ts';
import type { MachinesSpec, Pool } from '../../model/machines.ts';
import { parseYaml } from '../../formats/yaml.ts';
import { checkValues } from '../../formats/values.ts';

const servers: Pool = { name: 'servers', role: 'server', hosts: [] };
const workers: Pool = { name: 'workers', role: 'worker', hosts: [] };

/** One server, or three for etcd once there are that many machines. The rest are workers. */
export function defaultPools(hosts: Pool['hosts']): Pool[] {
  const count = hosts.length >= 3 ? 3 : 1;
  const pools = [
    { ...servers, hosts: hosts.slice(0, count) },
    { ...workers, hosts: hosts.slice(count) },
  ];
  return pools.filter((pool) => pool.hosts.length > 0);
}

/** Reads what a provisioning command printed: a list of addresses, or a JSON object of lists by pool. */
export function printedAddresses(output: string, { pools }: MemberMachines = {}): PoolAddresses {
  const printed = addressesIn(output);
  if (!Array.isArray(printed)) {
    const known = (pools ?? [servers, workers]).map(({ name }) => name);
    if (Object.keys(printed).every((name) => known.includes(name))) return printed;
    throw unusable(`it names a pool that is not one of ${known.join(', ')}`);
  }
  if (!pools)
    return Object.fromEntries(defaultPools(printed).map(({ name, hosts }) => [name, hosts as string[]]));
  const open = pools.filter(({ hosts }) => !hosts?.length);
  if (open.length === 1) return { [open[0]!.name]: printed };
  throw unusable(`a plain list needs exactly one pool without hosts, and there are ${open.length}`);
}

export function withAddresses(machines: MemberMachines = {}, printed: PoolAddresses = {}): MachinesSpec {
  const pools = machines.pools ?? [servers, workers];
  const byPool = new Map(Object.entries(printed));
  const filled = pools.map((pool) => ({
    ...pool,
    hosts: [...(pool.hosts ?? []), ...(byPool.get(pool.name) ?? [])],
  }));
  return { ...machines, pools: filled.filter(({ hosts }) => hosts.length > 0) };
}

// No error quotes the output: it goes to git, and a careless command may print a secret.
function addressesIn(output: string): string[] | PoolAddresses {
  const text = output.trim();
  let printed: string[] | PoolAddresses;
  try {
    printed = /^[[{]/.test(text)
      ? (parseYaml(text) as typeof printed)
      : text.split(/\s*[\n,]\s*/).filter(Boolean);
    checkValues(Array.isArray(printed) ? { all: printed } : printed, poolAddressesSchema, '');
  } catch {
    throw unusable('it holds something other than addresses');
  }
  if (Object.values(printed).flat().length === 0) throw unusable('it holds no address');
  return printed;
}

function unusable(cause: string): PcloudError {
  return new PcloudError(
    'invalid-input',
    `cannot use the output of the provisioning command: ${cause}`,
    'Print one address a line, a JSON list, or a JSON object of lists by pool. Send all else to standard error, with >&2.',
  );
}
