import { addressOf, type Service } from '../../health/judge-object.ts';
import { kinds } from '../../kube/kinds.ts';
import type { Kube } from '../../kube/kube.ts';
import { PcloudError } from '../../model/errors.ts';
import type { KubeObject, ObjectKind } from '../../model/objects.ts';
import type { Settings } from '../../model/settings.ts';

type Existing = NonNullable<Settings['existing']>;

/** The `existing` settings for what the cluster has already. `ours` names the parts of an earlier run. */
export async function installedParts(kube: Kube, ours: string[], given: Existing = {}): Promise<Existing> {
  const hasCrd = async (name: string): Promise<boolean> =>
    (await kube.get({ ...kinds.CustomResourceDefinition, name })) !== undefined;
  const [metallb, longhorn, certManager, services, storage, ingresses, issuers] = await Promise.all([
    hasCrd('ipaddresspools.metallb.io'),
    hasCrd('volumes.longhorn.io'),
    hasCrd('certificates.cert-manager.io'),
    kube.list<Service>(kinds.Service),
    kube.list<KubeObject & { provisioner: string }>(kinds.StorageClass),
    kube.list(kinds.IngressClass),
    kube.list(kinds.ClusterIssuer),
  ]);
  const found = { ...given };
  if (!ours.includes('metallb') && (metallb || services.some(addressOf))) found.loadBalancer ??= true;
  if (!ours.includes('longhorn') && longhorn) {
    const classes = storage.filter(({ provisioner }) => provisioner === 'driver.longhorn.io');
    const usual = classes.filter(({ metadata }) => metadata.name === 'longhorn');
    found.storageClass ??= theOnly(usual.length > 0 ? usual : classes, kinds.StorageClass, 'storageClass');
  }
  if (!ours.includes('traefik') && ingresses.length > 0)
    found.ingressClass ??= theOnly(ingresses, kinds.IngressClass, 'ingressClass');
  if (!ours.includes('cert-manager') && certManager)
    found.issuer ??= theOnly(issuers, kinds.ClusterIssuer, 'issuer');
  return found;
}

function theOnly(objects: KubeObject[], { kind }: ObjectKind, setting: keyof Existing): string {
  const names = objects.map(({ metadata }) => metadata.name);
  if (names.length === 1) return names[0]!;
  throw new PcloudError(
    'invalid-input',
    `--skip-charts cannot tell which ${kind} to use: the cluster has ${names.join(', ') || 'none'}`,
    `Name one as existing.${setting} in the member's settings, in a fleet file.`,
  );
}
