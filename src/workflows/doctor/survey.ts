import { kinds } from '../../kube/kinds.ts';
import type { Kube } from '../../kube/kube.ts';
import type { LiveObject } from '../../kube/objects.ts';
import type { KubeObject } from '../../model/objects.ts';
import { readClusterFacts } from '../cluster-facts.ts';

export type RunningPod = LiveObject<
  {
    nodeName?: string;
    hostNetwork?: boolean;
    containers: { resources?: { requests?: Record<string, string> } }[];
  },
  { podIP?: string }
>;

type ServiceCidr = LiveObject<{ cidrs: string[] }>;

/** All that more than one check needs of a cluster, read once. */
export interface Survey extends Awaited<ReturnType<typeof readClusterFacts>> {
  version: string;
  pods: RunningPod[];
  storageClasses: KubeObject[];
  ingressClasses: KubeObject[];
  issuers: LiveObject[];
  /** Empty before Kubernetes 1.33. */
  serviceRanges: string[];
}

export async function surveyCluster(kube: Kube): Promise<Survey> {
  const [facts, { gitVersion }, pods, storageClasses, ingressClasses, issuers, ranges] = await Promise.all([
    readClusterFacts(kube),
    kube.version(),
    kube.list<RunningPod>(kinds.Pod, { fieldSelector: 'status.phase!=Succeeded,status.phase!=Failed' }),
    kube.list(kinds.StorageClass),
    kube.list(kinds.IngressClass),
    kube.list<LiveObject>(kinds.ClusterIssuer),
    kube.list<ServiceCidr>({ apiVersion: 'networking.k8s.io/v1', kind: 'ServiceCIDR' }),
  ]);
  const serviceRanges = ranges.flatMap(({ spec }) => spec.cidrs);
  return { ...facts, version: gitVersion, pods, storageClasses, ingressClasses, issuers, serviceRanges };
}

export function namesOf(objects: KubeObject[]): string[] {
  return objects.map(({ metadata }) => metadata.name);
}

export function defaultClasses({ storageClasses }: Pick<Survey, 'storageClasses'>): string[] {
  const mark = 'storageclass.kubernetes.io/is-default-class';
  return namesOf(storageClasses.filter(({ metadata }) => metadata.annotations?.[mark] === 'true'));
}

/** The node's IPv4 address on the cluster's own network. */
export function addressOfNode({ status }: Survey['nodes'][number]): string | undefined {
  return status?.addresses?.find(({ type, address }) => type === 'InternalIP' && !address.includes(':'))
    ?.address;
}
