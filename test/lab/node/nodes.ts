import type { KeyPair } from '../cluster/certificates.ts';
import { claimAddress } from '../cluster/host.ts';
import type { Cluster } from '../cluster/main.ts';
import { timestamp } from '../kube/kinds.ts';
import { reconcile } from '../kube/watch.ts';
import { nodeIp } from '../layout.ts';
import { ImageStore } from './image-store.ts';
import { serveLogs } from './logs-endpoint.ts';
import { PodWorker } from './pod.ts';

export interface LabNode {
  name: string;
  ip: string;
  images: ImageStore;
  /** The CSI drivers whose plugin runs here, each with the call that attaches a volume. */
  drivers: Map<string, (signal: AbortSignal) => Promise<void>>;
}

export const capacity = { cpu: '16', memory: '64Gi', 'ephemeral-storage': '500Gi', pods: '250' };
const kubeletPort = 10250;

/** Registers the nodes, and runs every pod that the scheduler gives them. */
export async function startNodes(cluster: Cluster, tls: KeyPair) {
  const workers = new Map<string, PodWorker>();
  const nodes: LabNode[] = [];
  const { gitVersion } = await cluster.api.send('GET', '/version');
  for (let index = 0; index < cluster.settings.nodes; index++) {
    const node = await register(cluster, `node-${index + 1}`, nodeIp(index), gitVersion);
    serveLogs(tls, workers).listen(kubeletPort, node.ip);
    nodes.push(node);
  }

  void reconcile(cluster, ['Pod?spec.nodeName!='], (pods) => {
    const present = new Set(pods.map(({ metadata }) => metadata.uid));
    for (const [uid, worker] of workers) {
      if (present.has(uid)) continue;
      worker.terminate();
      workers.delete(uid);
    }
    for (const pod of pods) {
      const { uid, deletionTimestamp } = pod.metadata;
      const node = nodes.find(({ name }) => name === pod.spec.nodeName);
      if (node && !workers.has(uid)) workers.set(uid, new PodWorker(cluster, node, pod));
      if (deletionTimestamp) workers.get(uid)?.terminate();
    }
  });
}

async function register(cluster: Cluster, name: string, ip: string, version: string): Promise<LabNode> {
  claimAddress(ip);
  const architecture = process.arch === 'x64' ? 'amd64' : process.arch;
  const labels = {
    'kubernetes.io/hostname': name,
    'kubernetes.io/os': 'linux',
    'kubernetes.io/arch': architecture,
  };
  const ready = { type: 'Ready', status: 'True', reason: 'KubeletReady', lastTransitionTime: timestamp() };
  const object = await cluster.api.create('Node', {
    metadata: { name, labels },
    status: {
      capacity,
      allocatable: capacity,
      conditions: [ready],
      addresses: [
        { type: 'InternalIP', address: ip },
        { type: 'Hostname', address: name },
      ],
      daemonEndpoints: { kubeletEndpoint: { Port: kubeletPort } },
      nodeInfo: { architecture, operatingSystem: 'linux', kubeletVersion: version },
    },
  });
  const images = new ImageStore(cluster.settings.pullSeconds, (names) => {
    void cluster.api.setStatus('Node', object, { images: names.map((image) => ({ names: [image] })) });
  });
  return { name, ip, images, drivers: new Map() };
}
