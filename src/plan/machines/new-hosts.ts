import { PcloudError } from '../../model/errors.ts';
import { hostOf, type Host, type MachinesSpec, type Pool } from '../../model/machines.ts';

/** The pool that hosts are to join: one that exists, or a new one with these properties. */
export type PoolChoice = Partial<Omit<Pool, 'hosts'>>;

/** Hosts that are on record, such as reinstalled ones, stay in their pool unless told otherwise. */
export function choosePool(
  { pools }: MachinesSpec,
  { name: named, role, ...marks }: PoolChoice,
  hosts: Host[],
): Pool {
  const own = pools.find((pool) =>
    hosts.every((host) => pool.hosts.some((entry) => isSameHost(hostOf(entry), host))),
  );
  const name = named ?? (role && role !== own?.role ? undefined : own?.name);
  const candidates = pools.filter((pool) => (name ? pool.name === name : pool.role === (role ?? 'worker')));
  const [pool] = candidates;
  if (candidates.length > 1)
    throw invalid(
      `the pools ${candidates.map((each) => each.name).join(', ')} all fit`,
      'Name one with --pool.',
    );
  if (!pool) return { name: name ?? `${role ?? 'worker'}s`, role: role ?? 'worker', hosts: [], ...marks };
  if ((role ?? pool.role) !== pool.role)
    throw invalid(`the pool ${pool.name} is for ${pool.role}s`, 'Name another pool, or a new one.');
  const differs = (key: keyof typeof marks): boolean =>
    JSON.stringify(marks[key]) !== JSON.stringify(pool[key]);
  if ((Object.keys(marks) as (keyof typeof marks)[]).some(differs)) {
    throw invalid(
      `the pool ${pool.name} has other labels, taints or annotations`,
      'Name a new pool with --pool, or change this one in the file of `pcloud cluster up`.',
    );
  }
  return pool;
}

/** A host that is on record already moves to the pool, and keeps what the new entry does not say. */
export function withHosts(spec: MachinesSpec, pool: Pool, hosts: Host[]): MachinesSpec {
  const known = spec.pools.flatMap((each) => each.hosts.map(hostOf));
  const added = hosts.map((host) => ({ ...known.find((other) => isSameHost(other, host)), ...host }));
  const isReplaced = (entry: string | Host): boolean =>
    added.some(
      (host) =>
        isSameHost(hostOf(entry), host) || (host.name !== undefined && host.name === hostOf(entry).name),
    );
  const pools = spec.pools.some(({ name }) => name === pool.name)
    ? spec.pools
    : [...spec.pools, { ...pool, hosts: [] }];
  return {
    ...spec,
    pools: pools.map((each) => ({
      ...each,
      hosts: [...each.hosts.filter((entry) => !isReplaced(entry)), ...(each.name === pool.name ? added : [])],
    })),
  };
}

function isSameHost(a: Host, b: Host): boolean {
  return a.host === b.host && a.port === b.port;
}

function invalid(cause: string, hint: string): PcloudError {
  return new PcloudError('invalid-input', cause, hint);
}
