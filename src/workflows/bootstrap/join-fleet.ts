import { recipientOf, generateAgeKey } from '../../secrets/age.ts';
import type { AccessRecord } from '../../model/records.ts';
import { generateSshKey } from '../../ssh/keys.ts';
import type { MemberTarget } from '../job.ts';
import { openPlatform } from '../open-repos.ts';
import type { BootstrapKeys } from './keys.ts';

/**
 * A member shares the first cluster's operators and recovery key, and no private key. Its own keys are saved by
 * the commit that comes before the hand-over, which is their first use, so an unfinished run makes new ones.
 */
export async function joinFleet({
  name,
  hub,
}: MemberTarget): Promise<{ keys: BootstrapKeys; access: Pick<AccessRecord, 'operators'> }> {
  const { generateCa } = await import('../../secrets/ca.ts');
  const [{ access }, flux, ca] = await Promise.all([
    openPlatform(hub),
    generateAgeKey(),
    generateCa(`pcloud CA for ${name}`),
  ]);
  const host = { publicKey: access.hostKey, privateKey: '' };
  return {
    access: { operators: access.operators },
    keys: {
      platform: { host, deploy: generateSshKey('flux'), flux, ca },
      operator: hub.connection.identity,
      operatorRecipient: await recipientOf(await hub.keyring.read('age')),
      recoveryRecipient: access.recoveryRecipient,
      save: () => Promise.resolve(),
    },
  };
}
