import { hostOf, machinesSchema, type Host, type MachinesSpec, type Pool } from '../../model/machines.ts';
import type { Draft } from '../draft.ts';
import { readRecord, writeRecord } from '../record-files.ts';

const path = 'machines.yaml';

export function readMachines(draft: Draft): Promise<MachinesSpec | undefined> {
  return readRecord<MachinesSpec>(draft, path, machinesSchema);
}

export function writeMachines(draft: Draft, record: MachinesSpec): Promise<void> {
  return writeRecord(draft, path, record, 'The machines of this cluster. Change them with `pcloud node`.');
}

export function mapHosts(spec: MachinesSpec, change: (host: Host, pool: Pool) => Host | []): MachinesSpec {
  const pools = spec.pools.map((pool) => ({
    ...pool,
    hosts: pool.hosts.flatMap((entry) => change(hostOf(entry), pool)),
  }));
  return { ...spec, pools };
}

export function withoutNode(spec: MachinesSpec, name: string): MachinesSpec {
  return mapHosts(spec, (host) => (host.name === name ? [] : host));
}

/** A file that leaves out a node does not remove it, so the record keeps each host that is still one of `nodes`. */
export function mergeMachines(
  recorded: MachinesSpec | undefined,
  listed: MachinesSpec,
  nodes: string[],
): MachinesSpec {
  if (!recorded) return listed;
  const names = listed.pools.flatMap((pool) => pool.hosts.map((entry) => hostOf(entry).name ?? ''));
  const unlisted = nodes.filter((name) => !names.includes(name));
  const kept = mapHosts(recorded, (host) => (unlisted.includes(host.name ?? '') ? host : []));
  const others = kept.pools.filter((pool) => pool.hosts.length > 0);
  const isSame = (a: Pool, b: Pool): boolean => a.name === b.name && a.role === b.role;
  const pools = [
    ...listed.pools.map((pool) => ({
      ...pool,
      hosts: [...pool.hosts, ...(others.find((other) => isSame(other, pool))?.hosts ?? [])],
    })),
    ...others
      .filter((other) => !listed.pools.some((pool) => isSame(other, pool)))
      .map((other) =>
        listed.pools.some(({ name }) => name === other.name)
          ? { ...other, name: `${other.name}-${other.role}s` }
          : other,
      ),
  ];
  const sameRelease = recorded.k3s?.version === listed.k3s?.version;
  const checksums = { ...listed.k3s?.checksums, ...(sameRelease && recorded.k3s?.checksums) };
  return { ...listed, pools, k3s: { ...listed.k3s, checksums } };
}
