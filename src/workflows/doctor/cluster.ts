import type { Kube } from '../../kube/kube.ts';
import type { KubeObject } from '../../model/objects.ts';
import { isDowngrade } from '../../model/version-order.ts';
import { ok, problem, warning, type Verdict } from './finding.ts';

/** The first with ValidatingAdmissionPolicy, which keeps environments apart. */
const oldest = '1.30';
/** What Flux, Longhorn and cert-manager all support at their pinned versions. */
const supported = { from: '1.33', to: '1.36' };

export function checkVersion(version: string): Verdict[] {
  const range = `${supported.from} to ${supported.to}`;
  if (isDowngrade(oldest, version, 'minor')) {
    const found = `Kubernetes ${version} lacks the admission policies that keep environments apart`;
    return [problem(found, `Upgrade the cluster to a version from ${range}.`)];
  }
  const found = `Flux, Longhorn and cert-manager support Kubernetes ${range}, and this is ${version}`;
  if (isDowngrade(supported.from, version, 'minor')) return [warning(found, 'Upgrade the cluster.')];
  if (isDowngrade(version, supported.to, 'minor')) return [warning(found, 'Look for a newer pcloud.')];
  return [ok(`Kubernetes ${version}`)];
}

export async function checkRights(kube: Kube): Promise<Verdict[]> {
  const { status } = await kube.create<KubeObject & { status: { allowed: boolean } }>({
    apiVersion: 'authorization.k8s.io/v1',
    kind: 'SelfSubjectAccessReview',
    metadata: { name: '' },
    spec: { resourceAttributes: { verb: '*', group: '*', resource: '*' } },
  });
  if (status.allowed) return [ok(`the context "${kube.context}" administers the cluster`)];
  return [
    problem(
      `the context "${kube.context}" does not administer the cluster`,
      'Use one with the role cluster-admin: pcloud installs CRDs, roles and admission policies.',
    ),
  ];
}
