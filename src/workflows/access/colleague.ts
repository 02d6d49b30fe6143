import { kinds } from '../../kube/kinds.ts';
import type { Kube } from '../../kube/kube.ts';
import { PcloudError } from '../../model/errors.ts';
import { ageSecretName } from '../../model/flux-objects.ts';
import { cardName, type AccessCard } from '../../model/membership.ts';
import type { KubeObject } from '../../model/objects.ts';
import { refuseNewerFormat } from '../../plan/platform/state.ts';
import { ageIdentities } from '../../plan/secret-manifests.ts';
import type { Keyring } from '../../store/keyring.ts';

type WithData = KubeObject & { data?: Record<string, string> };

/** The card in the namespace of the kubeconfig's context, if that is an environment with colleagues. */
export async function readCard(kube: Kube): Promise<AccessCard | undefined> {
  const { namespace } = kube;
  if (namespace === undefined) return undefined;
  const map = await kube.get<WithData>({ ...kinds.ConfigMap, name: cardName, namespace });
  const text = map?.data?.['card.json'];
  if (text === undefined) return undefined;
  const card = JSON.parse(text) as AccessCard;
  refuseNewerFormat(card.format);
  return card;
}

/** The card came over TLS from the cluster that the kubeconfig names, so the first one can be trusted. */
export async function pinOnFirstUse(keyring: Keyring, hostKey: string): Promise<void> {
  if (keyring.has('hostKey')) return;
  try {
    await keyring.create({ hostKey });
  } catch (error) {
    // Another command may have pinned it just now.
    if (!keyring.has('hostKey')) throw error;
  }
}

/** Current first. */
export async function identitiesInCluster(kube: Kube, namespace: string): Promise<string[]> {
  const secret = await kube.get<WithData>({ ...kinds.Secret, name: ageSecretName, namespace });
  if (!secret?.data) throw needsOperator(`put back the Secret ${namespace}/${ageSecretName}`);
  const decoded = Object.entries(secret.data).map(
    ([key, value]) => [key, Buffer.from(value, 'base64').toString()] as const,
  );
  return ageIdentities(Object.fromEntries(decoded));
}

/** `task` completes "only an operator can ...". */
export function needsOperator(task: string): PcloudError {
  return new PcloudError(
    'forbidden',
    `only an operator can ${task}, and this kubeconfig holds one environment`,
    'Ask an operator of the cluster to do it.',
  );
}
