import { PcloudError } from '../../model/errors.ts';

/** The servers of a cluster by name, and whether each is up. */
export type ServerHealth = Map<string, boolean>;

/** etcd needs a majority to agree to the removal, and a majority of the rest to carry on. */
export function checkServerMayLeave(servers: ServerHealth, name: string): void {
  if (servers.size === 1) {
    throw new PcloudError(
      'refused',
      `${name} is the only server`,
      'Add other servers first, or take the whole cluster down with `pcloud cluster down`.',
    );
  }
  const others = othersUp(servers, name);
  if (others + Number(servers.get(name)) < majorityOf(servers.size) || others < majorityOf(servers.size - 1))
    throw quorumAtRisk('removing', servers, name);
}

/** With one or two servers, any restart stops the API for a moment, whatever the others do. */
export function checkServerMayRestart(servers: ServerHealth, name: string): void {
  if (othersUp(servers, name) < Math.min(majorityOf(servers.size), servers.size - 1))
    throw quorumAtRisk('restarting', servers, name);
}

function majorityOf(members: number): number {
  return Math.floor(members / 2) + 1;
}

function othersUp(servers: ServerHealth, name: string): number {
  return [...servers].filter(([other, isUp]) => isUp && other !== name).length;
}

function quorumAtRisk(act: string, servers: ServerHealth, name: string): PcloudError {
  const down = [...servers].filter(([, isUp]) => !isUp).map(([server]) => server);
  return new PcloudError(
    'refused',
    `${act} ${name} would lose etcd's quorum: of ${servers.size} servers, ${down.join(' and ')} ${down.length > 1 ? 'are' : 'is'} down`,
    'Bring that back first, or take it out with `pcloud node remove NAME --dead`.',
  );
}
