import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { kinds } from '../../kube/kinds.ts';
import type { Kube } from '../../kube/kube.ts';
import { loadClusterAccess } from '../../kube/kubeconfig.ts';
import { refOf } from '../../kube/objects.ts';
import { watchUntil } from '../../kube/watch.ts';
import { PcloudError } from '../../model/errors.ts';
import type { SecretManifest } from '../../model/objects.ts';
import { fleetAccount, fleetBinding, fleetToken, fleetTokens } from '../../plan/fleet/account.ts';
import { credentialPath } from '../../plan/fleet/records.ts';
import { tokenIn, type TokenSecret } from '../../plan/keys/operator-account.ts';
import { keptSecret } from '../../plan/secret-manifests.ts';
import type { StepContext } from '../../steps/step.ts';
import type { Job } from '../job.ts';
import type { Fleet } from './fleet.ts';

/**
 * Puts a new token for the member in git, then ends the earlier ones. The credential that `job` came with is
 * never stored: it may be one that cannot be revoked, or that works on this machine only.
 */
export async function renewCredential(
  fleet: Fleet,
  name: string,
  job: Job,
  kube: Kube,
  { effect }: StepContext,
): Promise<void> {
  const fresh = fleetToken(randomUUID().slice(0, 8));
  const isFresh = ({ metadata }: TokenSecret): boolean => metadata.name === fresh.metadata.name;
  await effect(`make a token for ${name}`, async () => {
    await kube.apply(fleetAccount((await kube.apply(fleetBinding)).metadata.uid!));
    await kube.apply(fresh);
  });
  const isFilledIn = (all: TokenSecret[]): boolean => Boolean(tokenIn(all.find(isFresh)));
  const tokens = await watchUntil(kube, kinds.Secret, fleetTokens, isFilledIn, 60_000);
  if (!tokens) {
    throw new PcloudError(
      'unhealthy',
      `${name} did not fill in the token of the Secret kube-system/${fresh.metadata.name}`,
      'Check that its kube-controller-manager runs, then run the command again.',
    );
  }
  const credential = await credentialOf(name, job, tokenIn(tokens.find(isFresh))!);
  await fleet.change(`Store a new credential for ${name}`, (draft) =>
    draft.writeSecret(credentialPath(name), credential),
  );
  const earlier = tokens.filter((token) => !isFresh(token));
  await effect(`end the earlier tokens for ${name}`, () =>
    Promise.all(earlier.map((token) => kube.delete(refOf(token)))),
  );
}

async function credentialOf(name: string, job: Job, token: string): Promise<SecretManifest> {
  const { cluster, route } = await loadClusterAccess(job);
  const { server, caData, caFile, tlsServerName, proxyUrl, skipTLSVerify } = cluster;
  const fields = Object.entries({
    server,
    caData: caData ?? (caFile && (await readFile(caFile, 'base64'))),
    tlsServerName,
    proxyUrl,
    skipTlsVerify: skipTLSVerify ? 'true' : undefined,
    route: JSON.stringify(route),
    token,
  });
  return keptSecret({ name }, Object.fromEntries(fields.filter(([, value]) => value) as [string, string][]));
}
