// A Node as its kubelet writes it, and as the node lifecycle controller marks it when the kubelet is gone.
import { type Api, strategicPatch } from '../kube/api.ts';
import { timestamp } from '../kube/kinds.ts';
import { retry } from '../kube/waiting.ts';
import { kubeletPort } from '../layout.ts';

export interface NodeSpec {
  name: string;
  ip: string;
  architecture: string;
  version: string;
  osImage?: string;
  machineID?: string;
  /** Like the taints, these count only when the Node is new. */
  labels?: Record<string, string>;
  taints?: object[];
}

export const capacity = { cpu: '16', memory: '64Gi', 'ephemeral-storage': '500Gi', pods: '250' };
const unreachable = 'node.kubernetes.io/unreachable';

export async function register(api: Api, spec: NodeSpec) {
  const { name, ip, architecture, version, osImage, machineID, taints } = spec;
  const labels = {
    'kubernetes.io/hostname': name,
    'kubernetes.io/os': 'linux',
    'kubernetes.io/arch': architecture,
    ...spec.labels,
  };
  const status = {
    capacity,
    allocatable: capacity,
    conditions: [ready('True', 'KubeletReady', 'kubelet is posting ready status')],
    addresses: [
      { type: 'InternalIP', address: ip },
      { type: 'Hostname', address: name },
    ],
    daemonEndpoints: { kubeletEndpoint: { Port: kubeletPort } },
    nodeInfo: { architecture, operatingSystem: 'linux', kubeletVersion: version, osImage, machineID },
  };
  if (await api.create('Node', { metadata: { name, labels }, spec: { taints }, status })) return;
  await setUnreachableTaints(api, name, []);
  await api.setStatus('Node', { metadata: { name } }, status, strategicPatch);
}

export async function markLost(api: Api, name: string) {
  const conditions = [ready('Unknown', 'NodeStatusUnknown', 'Kubelet stopped posting node status.')];
  await api.setStatus('Node', { metadata: { name } }, { conditions }, strategicPatch);
  const taints = ['NoSchedule', 'NoExecute'].map((effect) => ({
    key: unreachable,
    effect,
    timeAdded: timestamp(),
  }));
  await setUnreachableTaints(api, name, taints);
}

function ready(status: string, reason: string, message: string) {
  return { type: 'Ready', status, reason, message, lastTransitionTime: timestamp() };
}

function setUnreachableTaints(api: Api, name: string, added: object[]) {
  return retry(0.05, async () => {
    const node = await api.get('Node', { name });
    if (!node) return true;
    const taints = [...(node.spec.taints ?? []).filter(({ key }) => key !== unreachable), ...added];
    const { resourceVersion } = node.metadata;
    return api.patch('Node', { name }, { metadata: { resourceVersion }, spec: { taints } });
  });
}
