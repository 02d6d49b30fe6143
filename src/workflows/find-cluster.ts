import type { Kube } from '../kube/kube.ts';
import { hasCode } from '../model/errors.ts';
import type { AccessCard } from '../model/membership.ts';
import { checkIsMember, requireMarker, type ClusterMarker } from './cluster-marker.ts';
import { reachCluster } from './connect.ts';
import type { Job } from './job.ts';

/** What is known of a job's cluster without any key of this machine. */
export interface FoundCluster {
  kube: Kube;
  marker: ClusterMarker;
  /** Set for a colleague. */
  card?: AccessCard;
}

export async function findCluster(job: Job): Promise<FoundCluster> {
  return identifyCluster(job, await reachCluster(job));
}

export async function identifyCluster(job: Job, kube: Kube): Promise<FoundCluster> {
  try {
    const marker = await requireMarker(kube);
    if (job.member) checkIsMember(marker, job.member);
    return { kube, marker };
  } catch (error) {
    if (!hasCode(error, 'forbidden')) throw error;
    const card = await (await import('./access/colleague.ts')).readCard(kube);
    if (!card) throw error;
    const { id, gitAddress, hostKey, hostKeyHandovers, repo, branch } = card;
    return {
      kube,
      marker: { id, gitAddress, hostKey, hostKeyHandovers, repo, branch, components: '' },
      card,
    };
  }
}
