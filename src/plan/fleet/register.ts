import { AddressPool } from '../../model/addresses.ts';
import { PcloudError } from '../../model/errors.ts';
import type { MemberInput } from '../../model/fleet-file.ts';
import type { MemberRecord } from '../../model/fleet.ts';
import { checkName } from '../../model/names.ts';
import type { Draft } from '../draft.ts';
import { findMember, refuseIfLeaving, writeMember } from './records.ts';

export function kindOf({
  name,
  context,
  kubeconfig,
  machines,
  provision,
}: MemberInput): MemberRecord['kind'] {
  if (context !== undefined && provision === undefined && !machines?.pools) return 'imported';
  if (context === undefined && provision !== undefined) return 'provisioned';
  if (context === undefined && machines?.pools?.some(({ hosts }) => hosts?.length)) return 'custom';
  const cause = context
    ? 'has both a context and machines'
    : kubeconfig
      ? 'has a kubeconfig but no context'
      : 'has no context, hosts or provisioning command';
  throw new PcloudError(
    'invalid-input',
    `the member ${name} ${cause}`,
    'Give it one of --from-context, --hosts and --provision, or in a file `context`, `machines.pools` or `provision`.',
  );
}

/** All that can be told to be wrong without reaching any cluster. */
export function checkMembers(members: MemberInput[]): void {
  members.forEach((member, index) => {
    const { name, addressPool, context, kubeconfig } = member;
    checkName('cluster', name);
    kindOf(member);
    const earlier = members.slice(0, index);
    if (earlier.some((other) => other.name === name))
      throw invalid(`${name} is listed twice`, 'Keep one of the two.');
    const twin =
      context && earlier.find((other) => other.context === context && other.kubeconfig === kubeconfig);
    if (twin) throw invalid(`${twin.name} and ${name} have the same context`, 'Give each member its own.');
    if (addressPool) return void new AddressPool(addressPool);
    throw invalid(
      `the member ${name} has no address pool`,
      'Name free addresses on the network of its nodes: --address-pool, or addressPool in the file.',
    );
  });
}

/** Gives the member a record if it has none. Of one that is ready, only the owner changes. */
export async function register(draft: Draft, member: MemberInput): Promise<MemberRecord> {
  const { name, owner } = member;
  const kind = kindOf(member);
  const present = await findMember(draft, name);
  if (present) refuseIfLeaving(present);
  if (present?.setUp.state === 'ready' && present.kind !== kind) throw nameTaken(name, `is ${present.kind}`);
  const record: MemberRecord = present
    ? { ...present, kind, owner: owner ?? present.owner }
    : { name, kind, owner, running: true, setUp: { state: 'pending' } };
  await writeMember(draft, record);
  return record;
}

export function nameTaken(name: string, difference: string): PcloudError {
  return new PcloudError(
    'already-exists',
    `the fleet already has a cluster ${name}, which ${difference}`,
    'Choose another name. Nothing was changed.',
  );
}

function invalid(cause: string, hint: string): PcloudError {
  return new PcloudError('invalid-input', cause, hint);
}
