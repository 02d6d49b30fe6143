import type { Manifest } from '../../model/objects.ts';

// The way into a member for every operator of the fleet. It is applied directly, so no rollback brings it back.
const name = 'pcloud-fleet';
const namespace = 'kube-system';

export const fleetTokens = { namespace, labelSelector: 'pcloud/fleet=token' };

export const fleetBinding: Manifest = {
  apiVersion: 'rbac.authorization.k8s.io/v1',
  kind: 'ClusterRoleBinding',
  metadata: { name },
  roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'cluster-admin' },
  subjects: [{ kind: 'ServiceAccount', name, namespace }],
};

/** The binding owns the account, so one deletion ends both, and takes no right that it has just ended. */
export function fleetAccount(bindingUid: string): Manifest {
  const owner = { apiVersion: fleetBinding.apiVersion, kind: fleetBinding.kind, name, uid: bindingUid };
  return {
    apiVersion: 'v1',
    kind: 'ServiceAccount',
    metadata: { name, namespace, ownerReferences: [owner] },
    automountServiceAccountToken: false,
  };
}

export function fleetToken(suffix: string): Manifest {
  return {
    apiVersion: 'v1',
    kind: 'Secret',
    type: 'kubernetes.io/service-account-token',
    metadata: {
      name: `${name}-${suffix}`,
      namespace,
      labels: { 'pcloud/fleet': 'token' },
      annotations: { 'kubernetes.io/service-account.name': name },
    },
  };
}
