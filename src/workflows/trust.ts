import { PcloudError } from '../model/errors.ts';
import { caSecretPath } from '../plan/platform/first-commit.ts';
import { recipientOf } from '../secrets/age.ts';
import { keyringOf, requireMarker } from './cluster-marker.ts';
import { reachCluster } from './connect.ts';
import type { Job } from './job.ts';
import { openPlatform } from './open-repos.ts';
import { openSession } from './session.ts';

export async function caCertificate(job: Job): Promise<string> {
  const { draft } = await openPlatform(await openSession(job));
  const certificate = (await draft.readSecret(caSecretPath))?.stringData['tls.crt'];
  if (certificate) return certificate.trim();
  throw new PcloudError(
    'not-found',
    'this cluster has no private CA: it uses an issuer that was there before pcloud',
    'Ask whoever runs that issuer for its certificate.',
  );
}

/** The one in force, then the retired ones. Needs no git server, since that may be what was lost. */
export async function recoveryKey(job: Job): Promise<string> {
  const marker = await requireMarker(await reachCluster(job));
  const keyring = keyringOf(marker);
  const identities = await keyring.identities('recovery');
  const recipients = await Promise.all(identities.map(recipientOf));
  const inForce = identities[recipients.indexOf(marker.recoveryRecipient ?? recipients[0] ?? '')];
  if (inForce) return [...new Set([inForce, ...identities])].join('\n');
  throw new PcloudError(
    'missing-keys',
    `${keyring.path('recovery')} does not hold the cluster's present recovery key`,
    'Export it on the machine that rotated it, or make another with `pcloud keys rotate recovery`.',
  );
}
