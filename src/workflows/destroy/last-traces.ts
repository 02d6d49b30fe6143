import { kinds } from '../../kube/kinds.ts';
import type { Kube } from '../../kube/kube.ts';
import { refOf } from '../../kube/objects.ts';
import { isA, type Found } from '../../plan/destroy/ownership.ts';
import { fleetBinding } from '../../plan/fleet/account.ts';
import { operatorLabel } from '../../plan/keys/operator-account.ts';
import { certManager, smbDriver } from '../../plan/platform/components.ts';
import type { StepContext } from '../../steps/step.ts';
import { userOf } from '../keys/accounts.ts';
import { unlessGone } from './sweep.ts';

/** These elect their leaders in kube-system, and leave the Leases behind. */
const leasesOf: Record<string, string[]> = {
  [certManager.name]: ['cert-manager-controller', 'cert-manager-cainjector-leader-election'],
  [smbDriver.name]: ['smb-csi-k8s-io', 'external-resizer-smb-csi-k8s-io'],
};

/**
 * Removes what pcloud wrote outside git. The marker is last, so that a killed run can finish. Where the command
 * runs as one of the accounts, that one's binding becomes the owner of the rest, and one deletion ends them all.
 */
export async function removeLastTraces(
  kube: Kube,
  objects: Found[],
  parts: string[],
  { effect }: StepContext,
): Promise<void> {
  const user = await userOf(kube);
  const system = objects.filter(({ metadata }) => (metadata.namespace ?? 'kube-system') === 'kube-system');
  const named = (kind: string, ...names: string[]): Found[] =>
    system.filter((object) => object.kind === kind && names.includes(object.metadata.name));
  const accounts = system.filter(
    (object) =>
      (isA(object, 'ServiceAccount') || object.kind === kinds.ClusterRoleBinding.kind) &&
      (object.metadata.labels?.[operatorLabel] !== undefined ||
        object.metadata.name === fleetBinding.metadata.name),
  );
  // Kubernetes deletes the tokens of an account that is gone.
  const inUse = accounts.filter(
    ({ metadata }) => user === `system:serviceaccount:kube-system:${metadata.name}`,
  );
  const others = [
    ...accounts.filter((object) => !inUse.includes(object)),
    ...system.filter(({ kind, metadata }) => kind === 'Job' && metadata.name.startsWith('pcloud-pull-')),
    ...named('ConfigMap', 'pcloud-backup', 'pcloud-restore'),
    ...named('Lease', 'pcloud-keys', 'pcloud-nodes', ...parts.flatMap((part) => leasesOf[part] ?? [])),
  ];
  await effect('delete the accounts and records', () =>
    Promise.all(others.map((object) => kube.delete(refOf(object)))),
  );

  const marker = named('ConfigMap', 'pcloud');
  const binding = inUse.find(({ kind }) => kind === kinds.ClusterRoleBinding.kind);
  if (binding) {
    const { apiVersion, kind, metadata } = binding;
    const ownerReferences = [{ apiVersion, kind, name: metadata.name, uid: metadata.uid }];
    const rest = [
      ...inUse.filter((object) => object !== binding),
      ...marker,
      ...named('Lease', 'pcloud-bootstrap'),
    ];
    await effect('tie the marker to the account in use', () =>
      Promise.all(
        rest.map((object) => kube.patch(refOf(object), { metadata: { ownerReferences } }).catch(unlessGone)),
      ),
    );
  }
  for (const last of binding ? [binding] : marker)
    await effect('delete the marker', () => kube.delete(refOf(last)));
}
