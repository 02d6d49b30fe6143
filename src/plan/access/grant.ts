import { PcloudError } from '../../model/errors.ts';
import { environmentRepo } from '../../model/names.ts';
import { readEnvironment, refuseIfDeleting } from '../environments/records.ts';
import { awaitEnvironmentUnit, writeEnvironment } from '../environments/unit.ts';
import { userEffects, withUser } from '../git-users.ts';
import type { Plan } from '../plan.ts';
import { writeAccess, type Platform } from '../platform/state.ts';
import { membersOf, memberUserName, type Member } from './members.ts';

export async function planGrant(platform: Platform, environment: string, member: Member): Promise<Plan> {
  const record = await readEnvironment(platform, environment);
  refuseIfDeleting(record);
  checkKeyIsTheirs(platform, member);
  checkNoDowngrade(platform, environment, member);
  const name = memberUserName(platform, member.name);
  const grant = { repo: environmentRepo(platform.cluster.settings.repo, environment), access: member.access };
  const held = platform.access.users.find((user) => user.name === name)?.grants ?? [];
  const grants = held.some(({ repo }) => repo === grant.repo)
    ? held.map((old) => (old.repo === grant.repo ? grant : old))
    : [...held, grant];
  const user = { name, sshKey: member.sshKey, grants };
  await writeAccess(platform, withUser(platform.access, user));
  await writeEnvironment(platform, record);

  const writes = member.access === 'read-write';
  return [
    ...platform.draft.commit(`Give ${member.name} ${writes ? 'write' : 'read'} access to ${environment}`),
    [
      {
        type: 'server',
        title: `Register the key of ${member.name}`,
        effects: userEffects({ ...user, grants: [grant] }),
      },
      ...(writes ? [awaitEnvironmentUnit(platform, environment)] : []),
    ],
  ];
}

/** The git server tells users apart by their keys alone. */
function checkKeyIsTheirs(platform: Platform, { name, sshKey }: Member): void {
  const { operators, users } = platform.access;
  const userName = memberUserName(platform, name);
  const keyOf = (holder: { sshKey: string }): string => holder.sshKey.split(/\s+/, 2).join(' ');
  const others = [...operators, ...users.filter((user) => user.name !== userName)];
  const holder = others.find((other) => keyOf(other) === sshKey);
  if (holder) {
    throw new PcloudError(
      'already-exists',
      `this SSH key already belongs to ${holder.name.replace(memberUserName(platform, ''), '')}`,
      'Give each name a key of its own. One name can hold several environments.',
    );
  }
  if (users.some((user) => user.name === userName && keyOf(user) !== sshKey)) {
    throw new PcloudError(
      'already-exists',
      `${name} already has access with another SSH key`,
      `Use that key or another name. To replace it, first run \`pcloud env access remove ${name}\` for each of their environments.`,
    );
  }
}

function checkNoDowngrade(platform: Platform, environment: string, { name, access }: Member): void {
  const present = membersOf(platform, environment).find((member) => member.name === name);
  if (present?.access !== 'read-write' || access === 'read-write') return;
  throw new PcloudError(
    'refused',
    `${name} has write access to ${environment}, and so may hold its keys`,
    `To keep that, add --write. To lower it, first run \`pcloud env access remove ${name} --env ${environment}\`, which replaces the keys.`,
  );
}
