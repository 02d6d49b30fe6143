import { storageClassOf, type Settings } from '../../model/settings.ts';
import { issuerOf } from '../platform/certificates.ts';
import type { Component } from '../platform/components.ts';
import { alertRouting, alertRules, webhookFolder, webhookSecretName } from './alerts.ts';
import { metricsSource } from './dashboard.ts';
import { objectMetrics, scrapeConfig } from './metrics.ts';

const namespace = 'monitoring';
const optional = { namespace, onDemand: true, removable: true, wanted: () => false };

const metricsUrl = 'http://victoria-metrics:8428';
const logsUrl = 'http://loki:3100';
const read = ['get', 'list', 'watch'];

const user = { runAsNonRoot: true, runAsUser: 65534, runAsGroup: 65534, fsGroup: 65534 };
const confined = {
  allowPrivilegeEscalation: false,
  capabilities: { drop: ['ALL'] },
  seccompProfile: { type: 'RuntimeDefault' },
};
const victoriaSecurity = {
  podSecurityContext: { enabled: true, ...user },
  securityContext: { enabled: true, ...confined },
};

// Upstream probes only every 15 s.
const promptProbe = { readiness: { initialDelaySeconds: 0, periodSeconds: 2, failureThreshold: 15 } };

function memory(request: string, limit: string): object {
  return { requests: { cpu: '10m', memory: request }, limits: { memory: limit } };
}

export const passwordSecretName = 'grafana-admin';

/** No environment can be named `pcloud`. */
export function grafanaHost({ domain }: Settings): string {
  return `grafana.pcloud.${domain}`;
}

/** Its unit also holds the namespace and the network policy, so the others come after it. */
const victoriaMetrics: Component = {
  ...optional,
  name: 'victoria-metrics-single',
  title: 'VictoriaMetrics',
  podSecurity: () => 'restricted',
  defaults: () => ({
    server: {
      ...victoriaSecurity,
      probe: promptProbe,
      retentionPeriod: '30d',
      persistentVolume: { size: '5Gi' },
      resources: memory('128Mi', '1Gi'),
      extraArgs: { 'promscrape.configCheckInterval': '1m' },
      scrape: { enabled: true, config: scrapeConfig },
    },
  }),
  firm: (settings) => ({
    server: {
      fullnameOverride: 'victoria-metrics',
      // The claim of a StatefulSet outlives the release.
      mode: 'statefulSet',
      persistentVolume: { storageClassName: storageClassOf(settings) },
    },
  }),
};

const stateMetrics: Component = {
  ...optional,
  name: 'kube-state-metrics',
  title: 'kube-state-metrics',
  after: victoriaMetrics,
  defaults: () => ({
    // By default it would read every Secret.
    collectors: ['cronjobs', 'nodes', 'pods'],
    customResourceState: {
      enabled: true,
      config: { kind: 'CustomResourceStateMetrics', spec: { resources: objectMetrics } },
    },
    rbac: {
      extraRules: objectMetrics.map(({ groupVersionKind: { group }, resourcePlural }) => ({
        apiGroups: [group],
        resources: [resourcePlural],
        verbs: read,
      })),
    },
    resources: memory('48Mi', '512Mi'),
  }),
  firm: () => ({}),
};

const loki: Component = {
  ...optional,
  name: 'loki',
  title: 'Loki',
  after: victoriaMetrics,
  defaults: () => ({
    deploymentMode: 'Monolithic',
    loki: {
      auth_enabled: false,
      analytics: { reporting_enabled: false },
      commonConfig: { replication_factor: 1 },
      storage: { type: 'filesystem' },
      schemaConfig: {
        configs: [
          {
            from: '2024-04-01',
            store: 'tsdb',
            object_store: 'filesystem',
            schema: 'v13',
            index: { prefix: 'index_', period: '24h' },
          },
        ],
      },
      limits_config: { retention_period: '14d' },
      compactor: { retention_enabled: true, delete_request_store: 'filesystem' },
    },
    singleBinary: {
      replicas: 1,
      persistence: { size: '10Gi' },
      resources: memory('128Mi', '1Gi'),
      // With one pod, a budget could only block a drain.
      podDisruptionBudget: { enabled: false },
    },
    ...Object.fromEntries(['read', 'write', 'backend'].map((part) => [part, { replicas: 0 }])),
    ...Object.fromEntries(
      ['gateway', 'chunksCache', 'resultsCache', 'lokiCanary', 'test'].map((part) => [
        part,
        { enabled: false },
      ]),
    ),
    // This sidecar would read every Secret in search of rules.
    sidecar: { rules: { enabled: false } },
  }),
  firm: (settings) => ({
    singleBinary: {
      persistence: { storageClass: storageClassOf(settings), enableStatefulSetAutoDeletePVC: false },
    },
  }),
};

const shipperConfig = `discovery.kubernetes "pods" {
  role = "pod"
}

discovery.relabel "pods" {
  targets = discovery.kubernetes.pods.targets
  rule {
    source_labels = ["__meta_kubernetes_namespace"]
    target_label  = "namespace"
  }
  rule {
    source_labels = ["__meta_kubernetes_pod_name"]
    target_label  = "pod"
  }
  rule {
    source_labels = ["__meta_kubernetes_pod_container_name"]
    target_label  = "container"
  }
}

loki.source.kubernetes "pods" {
  targets    = discovery.relabel.pods.output
  forward_to = [loki.write.default.receiver]
}

loki.write "default" {
  endpoint {
    url = "${logsUrl}/loki/api/v1/push"
  }
}
`;

const alloy: Component = {
  ...optional,
  name: 'alloy',
  title: 'the log shipper',
  after: victoriaMetrics,
  defaults: () => ({
    // It reads logs through the API server, so one pod does, and needs nothing of its host.
    controller: { type: 'deployment', minReadySeconds: 0 },
    crds: { create: false },
    global: { podSecurityContext: { runAsNonRoot: true, runAsUser: 473, runAsGroup: 473 } },
    alloy: {
      enableReporting: false,
      configMap: { content: shipperConfig },
      securityContext: confined,
      resources: memory('96Mi', '512Mi'),
    },
  }),
  // The chart's own rules include Secrets. It cannot render with only one of the two lists.
  firm: () => ({
    rbac: {
      rules: [{ apiGroups: [''], resources: ['pods', 'pods/log'], verbs: read }],
      clusterRules: [{ apiGroups: [''], resources: ['namespaces'], verbs: read }],
    },
  }),
};

const dashboardFolder = '/var/lib/grafana/dashboards/pcloud';

export const grafana: Component = {
  ...optional,
  name: 'grafana',
  title: 'Grafana',
  after: victoriaMetrics,
  defaults: (settings) => ({
    rbac: { create: false },
    automountServiceAccountToken: false,
    testFramework: { enabled: false },
    initChownData: { enabled: false },
    deploymentStrategy: { type: 'Recreate' },
    persistence: { enabled: true, size: '1Gi' },
    resources: memory('128Mi', '1Gi'),
    'grafana.ini': {
      analytics: { check_for_updates: false, check_for_plugin_updates: false, reporting_enabled: false },
      server: { root_url: `https://${grafanaHost(settings)}` },
      security: { cookie_secure: true, disable_gravatar: true },
      metrics: { enabled: false },
      snapshots: { external_enabled: false },
      dashboards: { default_home_dashboard_path: `${dashboardFolder}/pcloud.json` },
    },
    datasources: {
      'datasources.yaml': {
        apiVersion: 1,
        datasources: [
          {
            name: 'Metrics',
            ...metricsSource,
            url: metricsUrl,
            access: 'proxy',
            isDefault: true,
            jsonData: { timeInterval: scrapeConfig.global.scrape_interval },
          },
          { name: 'Logs', type: 'loki', uid: 'logs', url: logsUrl, access: 'proxy' },
        ],
      },
    },
    dashboardProviders: {
      'dashboardproviders.yaml': {
        apiVersion: 1,
        providers: [{ name: 'pcloud', type: 'file', options: { path: dashboardFolder } }],
      },
    },
    dashboardsConfigMaps: { pcloud: 'pcloud-dashboard' },
    ingress: {
      enabled: true,
      ingressClassName: settings.existing?.ingressClass ?? 'traefik',
      annotations: {
        'cert-manager.io/cluster-issuer': issuerOf(settings),
        'cert-manager.io/usages': 'digital signature,key encipherment,server auth',
      },
      hosts: [grafanaHost(settings)],
      tls: [{ hosts: [grafanaHost(settings)], secretName: 'grafana-tls' }],
    },
  }),
  firm: (settings) => ({
    admin: { existingSecret: passwordSecretName },
    persistence: {
      storageClassName: storageClassOf(settings),
      annotations: { 'helm.sh/resource-policy': 'keep' },
    },
  }),
};

/** Installed only while there is a webhook. */
export const alerting: Component = {
  ...optional,
  name: 'victoria-metrics-alert',
  title: 'the alerts',
  after: victoriaMetrics,
  defaults: () => ({
    serviceAccount: { automountToken: false },
    server: {
      ...victoriaSecurity,
      probe: promptProbe,
      datasource: { url: metricsUrl },
      config: { alerts: { groups: [{ name: 'pcloud', rules: alertRules }] } },
      resources: memory('32Mi', '256Mi'),
    },
    alertmanager: {
      ...victoriaSecurity,
      enabled: true,
      config: alertRouting,
      resources: memory('32Mi', '256Mi'),
    },
  }),
  firm: () => ({
    alertmanager: {
      extraVolumes: [{ name: 'webhook', secret: { secretName: webhookSecretName } }],
      extraVolumeMounts: [{ name: 'webhook', mountPath: webhookFolder, readOnly: true }],
    },
  }),
};

export const observabilityComponents = [victoriaMetrics, stateMetrics, loki, alloy, grafana, alerting];
