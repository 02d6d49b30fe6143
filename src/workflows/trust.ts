import { PcloudError } from '../model/errors.ts';
import { caSecretPath } from '../plan/platform/first-commit.ts';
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

/** Needs no git server, since that may be what was lost. */
export async function recoveryKey(job: Job): Promise<string> {
  const marker = await requireMarker(await reachCluster(job));
  return keyringOf(marker).read('recovery');
}
