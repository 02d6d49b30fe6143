import { PcloudError } from '../../model/errors.ts';
import { listUsers } from '../../soft-serve/roster.ts';
import type { Session } from '../session.ts';

/** `access.yaml` names one cluster's colleagues, but a key can belong to only one user of the whole git server. */
export async function checkKeyIsNotElsewhere(
  { connection }: Session,
  cluster: string,
  sshKey: string,
): Promise<void> {
  const isElsewhere = (user: string): boolean => {
    const [owner, kind] = user.split('--');
    return kind === 'user' && owner !== cluster;
  };
  const holder = (await listUsers(connection, isElsewhere)).find(({ publicKeys }) =>
    publicKeys.includes(sshKey),
  );
  if (!holder) return;
  const [owner, , name] = holder.name.split('--');
  throw new PcloudError(
    'already-exists',
    `this SSH key already belongs to ${name} on the cluster ${owner}, which shares the git server`,
    'Use another key for each cluster of a fleet.',
  );
}
