import { completeSettings } from '../../../../src/plan/platform/settings.ts';

export function node(name: string, address: string, { spec = {}, status = {}, k3s }: any = {}): any {
  return {
    metadata: { name, annotations: k3s && { 'k3s.io/node-args': JSON.stringify(k3s) } },
    spec,
    status: {
      addresses: [{ type: 'InternalIP', address }],
      allocatable: { cpu: '4', memory: '8Gi', 'ephemeral-storage': '100000000000', pods: '110' },
      conditions: [{ type: 'Ready', status: 'True' }],
      ...status,
    },
  };
}

export function survey(more = {}): any {
  return {
    nodes: [node('one', '192.168.1.10')],
    workerNodes: 1,
    nodeAddresses: new Map(),
    serviceAddresses: new Map(),
    services: [],
    pods: [],
    storageClasses: [],
    ingressClasses: [],
    issuers: [],
    serviceRanges: ['10.43.0.0/16'],
    ...more,
  };
}

export const settings = (pool: string, more = {}) =>
  completeSettings({ addressPool: [pool], ...more }, survey());

/** Each as one line, for matching. */
export const lines = (verdicts: any[]) =>
  verdicts.map(({ level, found, remedy = '' }) => `${level}: ${found} | ${remedy}`).join('\n');
