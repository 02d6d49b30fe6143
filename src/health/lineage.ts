import { isKind, kinds } from '../kube/kinds.ts';
import { refOf } from '../kube/objects.ts';
import type { KubeObject, ObjectRef } from '../model/objects.ts';
import { JUDGED_KINDS } from './judge-object.ts';
import { ifAllowed, type Reader } from './reader.ts';

/** Labels and owner references can be written by hand, and so can form a loop. */
const LONGEST = 8;

/** From the unit that applied an object, through its release and its workload, down to the object. */
export async function lineageOf(object: KubeObject, reader: Reader): Promise<ObjectRef[]> {
  const lineage = [refOf(object)];
  for (let child: KubeObject | undefined = object; child && lineage.length < LONGEST;) {
    const maker: ObjectRef | undefined = isKind(child, kinds.Kustomization) ? undefined : makerOf(child);
    if (maker) lineage.unshift(maker);
    child = maker && (await ifAllowed(reader.get(maker)));
  }
  return lineage;
}

function makerOf({
  metadata: { namespace, labels = {}, ownerReferences = [] },
}: KubeObject): ObjectRef | undefined {
  const owner = ownerReferences.find((each) => isKind(each, kinds.ReplicaSet, ...JUDGED_KINDS));
  if (owner) return { apiVersion: owner.apiVersion, kind: owner.kind, name: owner.name, namespace };
  const appliers = { helm: kinds.HelmRelease, kustomize: kinds.Kustomization };
  for (const [controller, kind] of Object.entries(appliers)) {
    const label = (part: string): string | undefined => labels[`${controller}.toolkit.fluxcd.io/${part}`];
    const name = label('name');
    if (name) return { ...kind, name, namespace: label('namespace') };
  }
  return undefined;
}
