import { createHash } from 'node:crypto';
import { issueToken } from '../../hosts/server.ts';
import { clusterCa } from '../../kube/credentials.ts';
import { kinds } from '../../kube/kinds.ts';
import type { Kube } from '../../kube/kube.ts';
import { loadClusterAccess, type ClusterAccess } from '../../kube/kubeconfig.ts';
import { saveContext } from '../../kube/write-kubeconfig.ts';
import { hasCode } from '../../model/errors.ts';
import type { MachinesSpec } from '../../model/machines.ts';
import type { Route } from '../../model/route.ts';
import { operatorAccount, operatorNamespace } from '../../plan/keys/operator-account.ts';
import { apiUrl } from '../../plan/machines/k3s-config.ts';
import type { StepContext } from '../../steps/step.ts';
import { reachCluster } from '../connect.ts';
import type { Job } from '../job.ts';
import type { Target } from './survey.ts';

/** A context of the operator's kubeconfig. */
export interface SavedContext {
  access: ClusterAccess;
  ca: Buffer;
  /** Equal to the `clusterHash` of each of that cluster's hosts. */
  clusterHash: string;
}

export async function readContext({ kubeconfig, context }: Job): Promise<SavedContext | undefined> {
  try {
    const access = await loadClusterAccess({ kubeconfig, context });
    const ca = Buffer.from((await clusterCa(access.cluster)) ?? '');
    return { access, ca, clusterHash: createHash('sha256').update(ca).digest('hex') };
  } catch (error) {
    if (hasCode(error, 'invalid-input')) return undefined;
    throw error;
  }
}

/** Reaches the cluster with the operator's own credential, which is issued on `server` if there is none that works. */
export async function connectAsOperator(
  job: Job & { context: string },
  spec: MachinesSpec,
  { server, addresses, operator }: { server: Target; addresses: string[]; operator: string },
  { signal, effect }: StepContext,
): Promise<Kube> {
  const saved = await readContext(job);
  const ordered = [server.address, ...addresses.filter((address) => address !== server.address)];
  if (saved) {
    await updateRoute(job, spec, (known) => [...new Set([...known, ...ordered])]);
    const kube = await reachCluster(job);
    if (await isAccepted(kube)) return kube;
  }
  const objects = operatorAccount(operator);
  const secret = { namespace: operatorNamespace, name: objects.token.metadata.name };
  const credential = await effect("create the operator's account", () =>
    issueToken(server.machine, Object.values(objects), secret, signal),
  );
  const where = placeOf(spec, ordered);
  await effect('save the context', () => saveContext(job, { name: job.context, ...where, ...credential }));
  return reachCluster(job);
}

/** Keeps the context's list of servers current. One that the user wrote is left as it is. */
export async function updateRoute(
  job: Job,
  spec: Pick<MachinesSpec, 'apiName' | 'bastion'>,
  change: (addresses: string[]) => string[],
): Promise<void> {
  const { access, ca } = (await readContext(job))!;
  const { token } = access.user;
  const addresses = change(access.route.apiServers ?? []);
  if (!token || !access.route.apiServers || addresses.length === 0) return;
  const context = { name: access.context, caData: ca.toString('base64'), token, ...placeOf(spec, addresses) };
  await saveContext(job, context).catch((error: unknown) => {
    if (!hasCode(error, 'already-exists')) throw error;
  });
}

/** The oldest server comes first, since every later one has that address in its certificate. */
function placeOf(
  { apiName, bastion }: Pick<MachinesSpec, 'apiName' | 'bastion'>,
  apiServers: string[],
): { server: string; route: Route } {
  return { server: apiUrl(apiName ?? apiServers[0]!), route: { ...(bastion && { bastion }), apiServers } };
}

async function isAccepted(kube: Kube): Promise<boolean> {
  try {
    await kube.get({ ...kinds.Namespace, name: operatorNamespace });
    return true;
  } catch (error) {
    if (hasCode(error, 'forbidden')) return false;
    throw error;
  }
}
