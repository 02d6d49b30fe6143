import { PcloudError } from '../../model/errors.ts';
import { isServer } from '../../model/host-facts.ts';
import { membersOf, qualifiedName, type MachinesSpec } from '../../model/machines.ts';

/** What can be told without looking at any machine. */
export function checkSpec(spec: MachinesSpec): void {
  const members = membersOf(spec);
  const problems = [
    ...repeated(spec.pools.map(({ name }) => name)).map((name) => `two pools are named ${name}`),
    ...repeated(members.map(({ host }) => host.host + (host.port ? ` port ${host.port}` : ''))).map(
      (host) => `${host} is listed twice`,
    ),
    ...spec.pools
      .flatMap(({ labels, annotations }) => Object.keys({ ...labels, ...annotations }))
      .filter((key) => !new RegExp(`^${qualifiedName}$`).test(key))
      .map(
        (key) => `${JSON.stringify(key)} cannot be the key of a label or annotation: use NAME or DOMAIN/NAME`,
      ),
    ...(members.some(isServer) ? [] : ['no pool with the role server has a host']),
  ];
  if (problems.length > 0)
    throw new PcloudError('invalid-input', problems.join('\n'), 'Correct the pools. Nothing was changed.');
}

export function repeated(values: string[]): string[] {
  return [...new Set(values.filter((value, index) => values.indexOf(value) < index))];
}
