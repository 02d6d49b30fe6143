import { operatorWith } from '../../plan/keys/operators.ts';
import { fingerprint } from '../../ssh/keys.ts';
import { openFleet } from '../fleet/fleet.ts';
import type { Job } from '../job.ts';
import { openPlatform } from '../open-repos.ts';
import { accountHolders } from './accounts.ts';
import { stagedAgeKeys } from './rotate-age.ts';

export interface OperatorSummary {
  name: string;
  sshKey?: string;
  ageRecipient?: string;
  /** Whether pcloud has issued one, which it can revoke. */
  kubeconfig: 'issued' | 'none';
  note?: string;
}

export async function listOperators(job: Job): Promise<OperatorSummary[]> {
  const { hub } = await openFleet(job);
  const [{ access }, holders, admin, staged] = await Promise.all([
    openPlatform(hub),
    accountHolders(hub.kube),
    hub.server.whoami(),
    stagedAgeKeys(hub),
  ]);
  const self = operatorWith(access, hub.connection.identity.publicKey);
  const operators = access.operators.map((operator): OperatorSummary => ({
    name: operator.name,
    sshKey: fingerprint(operator.sshKey),
    ageRecipient: operator.ageRecipient,
    kubeconfig: holders.includes(operator.name) ? 'issued' : 'none',
    note: operator === self ? 'this machine' : undefined,
  }));
  const strays = holders
    .filter((name) => !operators.some((operator) => operator.name === name))
    .map((name): OperatorSummary => ({ name, kubeconfig: 'issued', note: 'not in access.yaml' }));

  job.note(`Host key: ${fingerprint(hub.marker.hostKey)}\nRecovery key: ${access.recoveryRecipient}`);
  for (const key of admin.publicKeys.filter((each) => !operatorWith(access, each)))
    job.note(
      `The git server has an admin key of no operator, ${fingerprint(key)}. \`pcloud keys rotate admin\` ends it.`,
    );
  const unfinished = {
    admin: self?.retiringSshKey !== undefined,
    age: staged.length > 0,
    host: hub.connection.address.nextHostKey !== undefined,
  };
  for (const [kind] of Object.entries(unfinished).filter(([, isSo]) => isSo))
    job.note(`A rotation is unfinished. Run \`pcloud keys rotate ${kind}\`.`);
  return [...operators, ...strays];
}
