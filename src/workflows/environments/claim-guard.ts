import { kinds } from '../../kube/kinds.ts';
import type { Kube } from '../../kube/kube.ts';
import { PcloudError } from '../../model/errors.ts';
import type { KubeObject } from '../../model/objects.ts';

/** pcloud guards the claims of every app that it installs, but the repo may hold the user's own releases too. */
export async function checkClaimsOutliveApps(kube: Kube, namespace: string): Promise<void> {
  for (const claim of await kube.list<KubeObject>(kinds.PersistentVolumeClaim, { namespace })) {
    const guard = missingGuard(claim);
    if (!guard) continue;
    throw new PcloudError(
      'refused',
      `stopping the apps would delete the claim ${namespace}/${claim.metadata.name}`,
      `Nothing was changed. In git, ${guard}, and run the command again once Flux has applied that.`,
    );
  }
}

function missingGuard({ metadata }: KubeObject): string | undefined {
  const { annotations = {}, labels = {}, ownerReferences = [] } = metadata;
  const prune = 'kustomize.toolkit.fluxcd.io/prune';
  if (annotations['meta.helm.sh/release-name'] && annotations['helm.sh/resource-policy'] !== 'keep') {
    return 'give it the annotation helm.sh/resource-policy: keep';
  }
  if (labels['kustomize.toolkit.fluxcd.io/name'] && (annotations[prune] ?? labels[prune]) !== 'disabled') {
    return `give it the annotation ${prune}: disabled`;
  }
  if (ownerReferences.some(({ kind }) => kind === 'StatefulSet')) {
    return "set its StatefulSet's persistentVolumeClaimRetentionPolicy.whenDeleted to Retain";
  }
  return undefined;
}
