import { kinds } from '../../kube/kinds.ts';
import type { Kube } from '../../kube/kube.ts';
import { refOf } from '../../kube/objects.ts';
import { watchUntil } from '../../kube/watch.ts';
import { PcloudError } from '../../model/errors.ts';
import type { Manifest } from '../../model/objects.ts';
import {
  operatorAccount,
  operatorLabel,
  operatorNamespace,
  tokenIn,
  type TokenSecret,
} from '../../plan/keys/operator-account.ts';
import type { StepContext } from '../../steps/step.ts';

const tokenLimitMs = 60_000;

/** Makes the account if it is missing, and returns its token. */
export async function openAccount(kube: Kube, operator: string, { effect }: StepContext): Promise<string> {
  const objects = operatorAccount(operator);
  for (const object of Object.values(objects)) await effect(`apply ${object.kind}`, () => kube.apply(object));
  const { name, namespace } = objects.token.metadata;
  const selection = { namespace, fieldSelector: `metadata.name=${name}` };
  const isFilled = ([secret]: TokenSecret[]): boolean => tokenIn(secret) !== undefined;
  const token = tokenIn((await watchUntil(kube, kinds.Secret, selection, isFilled, tokenLimitMs))?.[0]);
  if (token) return token;
  throw new PcloudError(
    'timeout',
    `Kubernetes has put no token into the Secret ${namespace}/${name}`,
    'Check that its controller manager runs, then run the command again.',
  );
}

/** The binding goes first: the API server remembers a good token for some seconds, but not its rights. */
export async function closeAccount(kube: Kube, operator: string, { effect }: StepContext): Promise<void> {
  const { binding, token, account } = operatorAccount(operator);
  for (const object of [binding, token, account])
    await effect(`delete ${object.kind}`, () => kube.delete(refOf(object)));
}

export async function accountHolders(kube: Kube): Promise<string[]> {
  const selection = { namespace: operatorNamespace, labelSelector: operatorLabel };
  return (await kube.list(kinds.ServiceAccount, selection)).map(
    ({ metadata }) => metadata.labels![operatorLabel]!,
  );
}

export async function isAccountInUse(kube: Kube, operator: string): Promise<boolean> {
  const { namespace, name } = operatorAccount(operator).account.metadata;
  return (await userOf(kube)) === `system:serviceaccount:${namespace}:${name}`;
}

/** Who the cluster takes the caller for. */
export async function userOf(kube: Kube): Promise<string> {
  const question = {
    apiVersion: 'authentication.k8s.io/v1',
    kind: 'SelfSubjectReview',
    metadata: { name: '' },
  };
  const { status } = await kube.create<Manifest & { status: { userInfo: { username: string } } }>(question);
  return status.userInfo.username;
}
