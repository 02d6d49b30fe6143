import { connectKube, type Kube, type Passage } from '../kube/kube.ts';
import type { ClusterAccess, KubeconfigChoice } from '../kube/kubeconfig.ts';
import { dialDirectly } from '../ssh/dial.ts';
import { untilAborted } from '../ssh/until-aborted.ts';
import type { Job } from './job.ts';

/** The job's cluster, or another, by its route: through its bastion, and to whichever server answers. */
export async function reachCluster(job: Job, { kubeconfig, context }: KubeconfigChoice = job): Promise<Kube> {
  const kube = await connectKube({
    kubeconfig,
    context,
    signal: job.signal,
    follow: (access) => followRoute(job, access),
  });
  job.defer(() => kube.closeIdleConnections());
  return kube;
}

async function followRoute(job: Job, access: ClusterAccess): Promise<Passage> {
  const [{ openApiTunnel }, { dialAnyApiServer }] = await Promise.all([
    import('../kube/api-tunnel.ts'),
    import('../kube/fail-over.ts'),
  ]);
  const { bastion } = access.route;
  const machines = bastion && (await import('./machines-for.ts')).machinesFor(job);
  const dial = machines ? (await machines.open(bastion, { signal: job.signal })).dial : dialDirectly;
  // Not the job's signal: clean-ups such as giving back a lock still need the server after Ctrl-C.
  const closing = new AbortController();
  job.defer(() => closing.abort());
  const tunnel = await openApiTunnel(
    await untilAborted(dialAnyApiServer(access, dial, closing.signal), job.signal),
  );
  job.defer(() => tunnel.close());
  return { dial, proxyUrl: tunnel.proxyUrl };
}
