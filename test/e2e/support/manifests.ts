// The smallest valid object of each kind, for a test to lay its own fields over.

export const object = (apiVersion: string, kind: string, metadata: object | string, rest = {}) => ({
  apiVersion,
  kind,
  metadata: typeof metadata === 'string' ? { name: metadata } : metadata,
  ...rest,
});

export const configMap = (metadata) => object('v1', 'ConfigMap', metadata);

export const pod = (spec = {}, container = {}) =>
  object('v1', 'Pod', 'plain', {
    spec: { containers: [{ name: 'app', image: 'example.test/app:1', ...container }], ...spec },
  });

export const service = (spec = {}, metadata = {}) =>
  object('v1', 'Service', { name: 'web', ...metadata }, { spec: { ports: [{ port: 80 }], ...spec } });

export const claim = (name: string, spec = {}) =>
  object('v1', 'PersistentVolumeClaim', name, {
    spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } }, ...spec },
  });

export function ingress(host?: string, { metadata = {}, spec = {}, path = '/', backend = {} } = {}) {
  const target = { service: { name: 'web', port: { number: 80 }, ...backend } };
  const rules = [{ host, http: { paths: [{ path, pathType: 'Prefix', backend: target }] } }];
  return object(
    'networking.k8s.io/v1',
    'Ingress',
    { name: 'web', ...metadata },
    { spec: { rules, ...spec } },
  );
}

export const middleware = (name: string, spec: object = { basicAuth: { secret: 'lock' } }) =>
  object('traefik.io/v1alpha1', 'Middleware', name, { spec });

export const roleBinding = (role: string, subject: object) =>
  object('rbac.authorization.k8s.io/v1', 'RoleBinding', 'grant', {
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: role },
    subjects: [subject],
  });

const ownSource = { kind: 'GitRepository', name: 'pcloud' };

export const kustomization = (metadata, spec = {}) =>
  object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', metadata, {
    spec: { interval: '10m', prune: true, sourceRef: ownSource, ...spec },
  });

export const helmRelease = (metadata, chart: string, spec = {}, source = {}) =>
  object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', metadata, {
    spec: {
      interval: '10m',
      chart: { spec: { chart, sourceRef: { ...ownSource, ...source } } },
      install: { disableWait: true },
      ...spec,
    },
  });
