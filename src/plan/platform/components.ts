import { mergeValues } from '../../formats/values.ts';
import type { AccessRecord, ClusterRecord } from '../../model/records.ts';
import type { Settings } from '../../model/settings.ts';

type Values = Record<string, unknown>;

/** A Helm release of the platform. The Helm CLI and the HelmRelease both come from this one record. */
export interface Component {
  /** Of the release, the chart and the unit. */
  name: string;
  title: string;
  namespace: string;
  podSecurity: 'privileged' | 'baseline' | 'restricted';
  /** Installed by the Helm CLI before Flux runs, then adopted. */
  beforeFlux?: boolean;
  wanted(settings: Settings): boolean;
  /** What `chartValues` may override. */
  defaults(settings: Settings): Values;
  /** What it may not: these keep data, or repeat a setting. */
  firm(settings: Settings, access: AccessRecord): Values;
}

export const hostKeySecretName = 'soft-serve-host-key';

// Upstream waits 10 s before the first probe, and 10 s between probes.
const promptProbe = { initialDelaySeconds: 0, periodSeconds: 2 };

export const metallb: Component = {
  name: 'metallb',
  title: 'MetalLB',
  namespace: 'metallb-system',
  podSecurity: 'privileged',
  beforeFlux: true,
  wanted: ({ existing }) => !existing?.loadBalancer,
  defaults: () => ({
    frrk8s: { enabled: false },
    controller: { readinessProbe: promptProbe },
    speaker: { ignoreExcludeLB: true, readinessProbe: promptProbe },
  }),
  firm: () => ({ crds: { enabled: true } }),
};

export const longhorn: Component = {
  name: 'longhorn',
  title: 'Longhorn',
  namespace: 'longhorn-system',
  podSecurity: 'privileged',
  beforeFlux: true,
  wanted: ({ existing }) => !existing?.storageClass,
  defaults: () => ({
    defaultSettings: {
      upgradeChecker: false,
      nodeDownPodDeletionPolicy: 'delete-both-statefulset-and-deployment-pod',
    },
    csi: { kubeletRootDir: '/var/lib/kubelet' },
    longhornUI: { replicas: 1 },
  }),
  firm: ({ volumeDefaultReplicaCount: replicas, storageDir }) => ({
    persistence: { reclaimPolicy: 'Retain', defaultClassReplicaCount: replicas },
    defaultSettings: { defaultReplicaCount: replicas, defaultDataPath: storageDir },
  }),
};

export const softServe: Component = {
  name: 'soft-serve',
  title: 'soft-serve',
  namespace: 'soft-serve',
  podSecurity: 'restricted',
  beforeFlux: true,
  wanted: () => true,
  defaults: () => ({}),
  firm: (settings, access) => ({
    address: settings.softServeIp,
    adminKeys: access.operators.map((operator) => operator.sshKey),
    hostKeySecret: hostKeySecretName,
    storage: { className: storageClassOf(settings) },
  }),
};

export const traefik: Component = {
  name: 'traefik',
  title: 'Traefik',
  namespace: 'traefik',
  podSecurity: 'restricted',
  wanted: ({ existing }) => !existing?.ingressClass,
  defaults: () => ({
    global: { checkNewVersion: false, sendAnonymousUsage: false },
    readinessProbe: { ...promptProbe, failureThreshold: 3 },
    ports: {
      web: { http: { redirections: { entryPoint: { to: 'websecure', scheme: 'https', permanent: true } } } },
      // The default of 60 s cuts off large uploads.
      websecure: { transport: { respondingTimeouts: { readTimeout: '1h' } } },
    },
  }),
  firm: ({ ingressIp }) => ({
    service: { annotations: { 'metallb.io/loadBalancerIPs': ingressIp } },
    ingressClass: { name: 'traefik' },
  }),
};

export const certManager: Component = {
  name: 'cert-manager',
  title: 'cert-manager',
  namespace: 'cert-manager',
  podSecurity: 'restricted',
  wanted: ({ existing }) => !existing?.issuer,
  defaults: () => ({
    webhook: { readinessProbe: promptProbe },
    // The issuer turning Ready proves the same, without a fourth image.
    startupapicheck: { enabled: false },
  }),
  firm: () => ({ crds: { enabled: true, keep: true } }),
};

export const components = [metallb, longhorn, softServe, traefik, certManager];

export function wantedComponents(settings: Settings): Component[] {
  return components.filter((component) => component.wanted(settings));
}

export function valuesOf(component: Component, { settings }: ClusterRecord, access: AccessRecord): Values {
  return mergeValues(
    component.defaults(settings),
    settings.chartValues?.[component.name] ?? {},
    component.firm(settings, access),
  );
}

export function storageClassOf(settings: Settings): string {
  return settings.existing?.storageClass ?? 'longhorn';
}
