import pRetry from 'p-retry';
import type { Kustomization } from '../../flux/objects.ts';
import { kinds } from '../../kube/kinds.ts';
import type { Kube } from '../../kube/kube.ts';
import { refOf } from '../../kube/objects.ts';
import { hasCode, PcloudError } from '../../model/errors.ts';
import { infrastructureSource, platformRoot } from '../../model/flux-objects.ts';
import type { ServerEffect } from '../../model/git-server.ts';
import { fluxNamespace, gitUser } from '../../model/names.ts';
import { fleetBinding } from '../../plan/fleet/account.ts';
import { writeAccess, type Platform } from '../../plan/platform/state.ts';
import { deployKeyFile } from '../../plan/secret-manifests.ts';
import { listRepos, listUsers } from '../../soft-serve/roster.ts';
import { SoftServe } from '../../soft-serve/soft-serve.ts';
import { SshConnection } from '../../ssh/connection.ts';
import { identityFromKey } from '../../ssh/identity.ts';
import type { StepContext } from '../../steps/step.ts';
import { carryOutInStep } from '../carry-out.ts';
import type { Fleet } from './fleet.ts';

export async function reposOf(fleet: Fleet, name: string): Promise<string[]> {
  const repos = await listRepos(fleet.hub.connection);
  return repos.filter((repo) => repo.split('/')[0] === fleet.repoOf(name)).sort();
}

/** Asks the server, since a run that was killed may have left users that `access.yaml` does not name. */
export async function endGitAccess(fleet: Fleet, name: string, context: StepContext): Promise<void> {
  await carryOutInStep(fleet.hub, context, async () => {
    const [users, repos, platform] = await Promise.all([
      listUsers(fleet.hub.connection),
      reposOf(fleet, name),
      fleet.platformOf(name),
    ]);
    const effects: ServerEffect[] = [
      ...repos.map((repo): ServerEffect => ({ type: 'only-grants', repo, users: [] })),
      ...users
        .filter((user) => user.name.startsWith(gitUser(name, '')))
        .map((user): ServerEffect => ({ type: 'no-user', user: user.name })),
    ];
    // Or a restore of the git server would let them in again.
    if (platform) await writeAccess(platform, { ...platform.access, users: [] });
    return [
      { type: 'server', title: `Remove the git users of ${name}`, effects },
      platform?.draft.commit(`Take all git access from ${name}, which leaves the fleet`) ?? [],
    ];
  });
  const platform = await fleet.platformOf(name);
  for (const key of platform ? await deployKeysIn(platform) : []) await checkRefused(fleet, key, context);
}

async function deployKeysIn({ draft }: Platform): Promise<string[]> {
  const paths = [...(await draft.filesUnder('pcloud-flux')), ...(await draft.filesUnder('environments'))];
  const secrets = paths
    .filter((path) => path.endsWith(`/${deployKeyFile}`))
    .map((path) => draft.readSecret(path));
  return (await Promise.all(secrets)).flatMap((secret) => secret?.stringData.identity ?? []);
}

async function checkRefused({ hub }: Fleet, privateKey: string, { signal }: StepContext): Promise<void> {
  const { address } = hub.connection;
  const identity = identityFromKey(privateKey);
  const connection = new SshConnection({ address, identity, signal, dial: hub.kube.dial });
  try {
    const { name } = await new SoftServe(connection).whoami();
    throw new PcloudError(
      'refused',
      `the git server still accepts one of its deploy keys, as the user ${name}`,
      'Take the key from that user with `user remove-pubkey` over SSH, then run the command again.',
    );
  } catch (error) {
    if (!hasCode(error, 'forbidden')) throw error;
  } finally {
    connection.close();
  }
}

/** Leaves what runs there alone: Flux stops following the repo, and the fleet's token stops working. */
export async function releaseCluster(kube: Kube, { effect, signal }: StepContext): Promise<void> {
  const isRefused = (): Promise<boolean> =>
    kube.get(refOf(fleetBinding)).then(
      () => false,
      (error: unknown) => hasCode(error, 'forbidden') || Promise.reject(error as Error),
    );
  if (await isRefused()) return;
  await effect('unlink Flux', async () => {
    // The root first, or it would bring the others back.
    await kube.delete({ ...kinds.Kustomization, ...platformRoot });
    const units = await kube.list<Kustomization & { spec: { deletionPolicy?: string } }>(
      kinds.Kustomization,
      {
        namespace: fluxNamespace,
      },
    );
    const harmless = units.filter(({ spec }) => spec.deletionPolicy === 'Orphan').map(refOf);
    const sources = [platformRoot, infrastructureSource].map((name) => ({ ...kinds.GitRepository, ...name }));
    await Promise.all([...harmless, ...sources].map((ref) => kube.delete(ref)));
  });
  await effect("end the fleet's account", () => kube.delete(refOf(fleetBinding)));
  const stillAccepted = new PcloudError(
    'refused',
    "the cluster still accepts the fleet's token",
    'Delete the ServiceAccount kube-system/pcloud-fleet there, then run the command again.',
  );
  // A refused token cannot watch, and each API server learns of the deletion by itself.
  await pRetry(async () => (await isRefused()) || Promise.reject(stillAccepted), {
    retries: 8,
    minTimeout: 50,
    signal,
  });
}
