import { groupOf, isKind, kinds } from '../kube/kinds.ts';
import type { Kube } from '../kube/kube.ts';
import { isTrue, type LiveObject } from '../kube/objects.ts';
import { watchUntil } from '../kube/watch.ts';
import { PcloudError } from '../model/errors.ts';
import type { Manifest } from '../model/objects.ts';

/** kustomize-controller takes over the fields of managers named `kubectl…`, so git can remove them later. */
export const HANDOVER_MANAGER = 'kubectl-pcloud';

const ESTABLISHED_MS = 60_000;

/** In stages, because a controller that starts before its CRDs and roles are there exits. */
export async function applyFlux(kube: Kube, manifests: Manifest[]): Promise<void> {
  for (const stage of [0, 1, 2]) {
    const members = manifests.filter((manifest) => stageOf(manifest) === stage);
    await Promise.all(members.map((manifest) => applyOne(kube, manifest)));
  }
}

function stageOf(manifest: Manifest): number {
  if (isKind(manifest, kinds.Namespace, kinds.CustomResourceDefinition)) return 0;
  return isKind(manifest, kinds.Deployment) || groupOf(manifest).endsWith('.fluxcd.io') ? 2 : 1;
}

async function applyOne(kube: Kube, manifest: Manifest): Promise<void> {
  const applied = await kube.apply<LiveObject>(manifest, { fieldManager: HANDOVER_MANAGER });
  const isEstablished = (crds: LiveObject[]): boolean => crds.some((crd) => isTrue(crd, 'Established'));
  if (!isKind(manifest, kinds.CustomResourceDefinition) || isEstablished([applied])) return;
  const selection = { fieldSelector: `metadata.name=${manifest.metadata.name}` };
  if (await watchUntil(kube, manifest, selection, isEstablished, ESTABLISHED_MS)) return;
  throw new PcloudError(
    'unhealthy',
    `the cluster does not serve the CRD ${manifest.metadata.name}`,
    `See why with: kubectl describe crd ${manifest.metadata.name}`,
  );
}
