import type { KubeObject } from './objects.ts';

export interface Taint {
  key: string;
  value?: string;
  effect: string;
}

export interface ClusterNode extends KubeObject {
  spec: { unschedulable?: boolean; taints?: Taint[] };
  status?: {
    conditions?: { type: string; status: 'True' | 'False' | 'Unknown'; reason?: string; message?: string }[];
    addresses?: { type: string; address: string }[];
    nodeInfo?: { kubeletVersion: string };
  };
}

export const poolLabel = 'pcloud/pool';
export const hostAnnotation = 'pcloud/host';

export function isReady({ status }: ClusterNode): boolean {
  return status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True') ?? false;
}

export function isServerNode({ metadata: { labels = {} } }: ClusterNode): boolean {
  return ['control-plane', 'etcd'].some((role) => `node-role.kubernetes.io/${role}` in labels);
}

export function versionOf({ status }: ClusterNode): string {
  return status?.nodeInfo?.kubeletVersion ?? '';
}

export function nodeAddressOf({ status }: ClusterNode): string | undefined {
  return status?.addresses?.find(({ type }) => type === 'InternalIP')?.address;
}

export function nodeNamed(nodes: ClusterNode[], name: string): ClusterNode | undefined {
  return nodes.find(({ metadata }) => metadata.name === name);
}
