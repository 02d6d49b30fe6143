// Where things are in a lab. The addresses exist only in its own network namespace.
import { join } from 'node:path';

export const domain = 'lab.test';
export const addressPool = '192.168.77.100-192.168.77.199';
export const ingressIp = '192.168.77.101';
export const nodeIp = (index: number, prefix = '192.168.77') => `${prefix}.${11 + index}`;

export const serviceRange = '10.96.0.0/16';
export const apiServerIp = '10.96.0.1';
/** Where an added cluster, or a k3s server, answers on its own address. */
export const apiPort = 6443;
export const kubeletPort = 10250;
export const dnsIp = '10.96.0.10';

/** Pods with a process of their own sit behind a bridge; the others are addresses of the lab itself. */
export const bridgedPodPrefix = '10.42';
export const simulatedPodPrefix = '10.43';

export type LabPaths = ReturnType<typeof labPaths>;

export function labPaths(folder: string) {
  return {
    folder,
    home: join(folder, 'home'),
    work: join(folder, 'work'),
    logs: join(folder, 'logs'),
    charts: join(folder, 'charts'),
    volumes: join(folder, 'volumes'),
    snapshots: join(folder, 'snapshots'),
    kubeconfig: join(folder, 'kubeconfig'),
    bundles: join(folder, 'bundles'),
    /** In memory, and visible only from inside. */
    state: join(folder, 'state'),
    controlSocket: join(folder, 'control.sock'),
    pidFile: join(folder, 'pid'),
  };
}

export interface LabSettings {
  folder: string;
  nodes: number;
  pullSeconds: number;
  /** The real soft-serve, if there is one. */
  soft?: string;
  /** The JSON file of the addresses of sites and added clusters, by name. */
  namesFile: string;
  /** Of an added cluster, which has a network namespace of its own. */
  guest?: { address: string; podPrefix: string; nodePrefix: string };
}
