// An operator's way into the cluster. Unlike a client certificate, it can be revoked: the token dies with the account.
// These objects are applied directly and never through git, so that no rollback brings one back.
import type { KubeObject, Manifest } from '../../model/objects.ts';

/** On each object of an account; its value is the operator's name. */
export const operatorLabel = 'pcloud/operator';

/** It exists before bootstrap, and only an admin can run a pod there. */
export const operatorNamespace = 'kube-system';

export type TokenSecret = KubeObject & { data?: Record<string, string> };

/** In the order in which to apply them: Kubernetes deletes a token's Secret that has no account. */
export function operatorAccount(operator: string): Record<'account' | 'binding' | 'token', Manifest> {
  const name = `pcloud-operator-${operator}`;
  const namespace = operatorNamespace;
  const labels = { [operatorLabel]: operator };
  return {
    account: {
      apiVersion: 'v1',
      kind: 'ServiceAccount',
      metadata: { name, namespace, labels },
      automountServiceAccountToken: false,
    },
    binding: {
      apiVersion: 'rbac.authorization.k8s.io/v1',
      kind: 'ClusterRoleBinding',
      metadata: { name, labels },
      roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'cluster-admin' },
      subjects: [{ kind: 'ServiceAccount', name, namespace }],
    },
    // A token in a Secret never expires, so the way in still works on the day when it is needed.
    token: {
      apiVersion: 'v1',
      kind: 'Secret',
      type: 'kubernetes.io/service-account-token',
      metadata: { name, namespace, labels, annotations: { 'kubernetes.io/service-account.name': name } },
    },
  };
}

/** Undefined until Kubernetes has filled the Secret in, a moment after it is applied. */
export function tokenIn(secret: TokenSecret | undefined): string | undefined {
  const token = secret?.data?.token;
  return token ? Buffer.from(token, 'base64').toString() : undefined;
}
