import pMap from 'p-map';
import type { Kube } from '../../kube/kube.ts';
import type { KubeObject } from '../../model/objects.ts';
import type { Found } from '../../plan/destroy/ownership.ts';

/** Numerous, and gone with what they describe. */
const incidental = /^(v1|events\.k8s\.io\/v1|discovery\.k8s\.io\/v1) (Event|Endpoints|EndpointSlice)$/;

/** Every object of the cluster that can be deleted. */
export async function readEverything(kube: Kube): Promise<Found[]> {
  const served = (await kube.deletableKinds()).filter(
    ({ apiVersion, kind }) => !incidental.test(`${apiVersion} ${kind}`),
  );
  return (await pMap(served, (kind) => kube.list<Found>(kind, { trim }), { concurrency: 8 })).flat();
}

/** Also keeps the Secrets' values out of memory. */
function trim(object: KubeObject): void {
  const whole = object as Found & Record<string, unknown>;
  const { group, names, claimRef, csi } = whole.spec ?? {};
  for (const field of ['data', 'binaryData', 'status']) delete whole[field];
  whole.spec = { group, names, claimRef, csi };
  delete (whole.metadata as { managedFields?: unknown }).managedFields;
}
