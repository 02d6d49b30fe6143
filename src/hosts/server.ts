import { toYamlDocuments } from '../formats/yaml.ts';
import { hasCode } from '../model/errors.ts';
import type { KubeObject, Manifest, ObjectName } from '../model/objects.ts';
import type { Machine } from '../ssh/machine.ts';
import { quoteWords } from '../ssh/quote.ts';
import { configFolder, dataFolder, paths } from './paths.ts';
import { runAsRoot } from './script.ts';

/** The admin certificate is used where it is, and never leaves the server. */
const kubectl = `k3s kubectl --kubeconfig ${configFolder}/k3s.yaml`;

/** What another machine needs to join. */
export interface Invitation {
  serverToken: string;
  /** Lets a worker join, and gives no more than that on a cluster that pcloud founded. */
  workerToken: string;
  /** The password behind `workerToken`, which every server must be given. */
  agentToken?: string;
  encryptsSecrets: boolean;
}

export async function readInvitation(server: Machine, signal: AbortSignal): Promise<Invitation> {
  const script = `cd ${dataFolder}/server
token=$(cat token)
echo "$token"
echo "$(cat agent-token 2>/dev/null || echo "$token")"
echo "$(cat ${paths.agentToken} 2>/dev/null)"
[ ! -f cred/encryption-config.json ] || echo encrypted
`;
  const output = await runAsRoot(server, 'read the join token', script, { signal });
  const [serverToken = '', workerToken = '', agentToken, encrypted] = output.split('\n');
  return {
    serverToken,
    workerToken,
    agentToken: agentToken || undefined,
    encryptsSecrets: Boolean(encrypted),
  };
}

/** Whether this server's API answers and reaches its datastore. */
export async function isServing(server: Machine, signal: AbortSignal): Promise<boolean> {
  try {
    await runAsRoot(server, 'ask the API', `${kubectl} --request-timeout 10s get --raw /readyz`, { signal });
    return true;
  } catch (error) {
    if (hasCode(error, 'program-failed')) return false;
    throw error;
  }
}

export async function listOnServer<T extends KubeObject>(
  server: Machine,
  resources: string[],
  signal: AbortSignal,
): Promise<T[]> {
  const script = `${kubectl} --request-timeout 30s get ${resources.join(',')} --all-namespaces -o json`;
  return (JSON.parse(await runAsRoot(server, 'read the cluster', script, { signal })) as { items: T[] })
    .items;
}

/** A server's Node outlasts its seat in etcd. */
export async function awaitNodeGone(server: Machine, name: string, signal: AbortSignal): Promise<void> {
  const script = `${kubectl} wait --for delete --timeout 5m ${quoteWords([`node/${name}`])}`;
  await runAsRoot(server, `see ${name} leave etcd`, script, { signal });
}

/** Asked here because `destroy` may have revoked the operator's own credential. */
export async function holdsPlatform(server: Machine, signal: AbortSignal): Promise<boolean> {
  const script = `${kubectl} get configmap pcloud --namespace kube-system --ignore-not-found -o name`;
  return (await runAsRoot(server, 'read the cluster', script, { signal })) !== '';
}

/** Applies an account's objects, and returns the token that the cluster puts into its Secret. */
export async function issueToken(
  server: Machine,
  objects: Manifest[],
  secret: Required<ObjectName>,
  signal: AbortSignal,
): Promise<{ token: string; caData: string }> {
  const target = quoteWords(['--namespace', secret.namespace, `secret/${secret.name}`]);
  const script = `${kubectl} apply --server-side --force-conflicts --field-manager pcloud -f - >&2
${kubectl} wait ${target} --for 'jsonpath={.data.token}' --timeout 120s -o 'jsonpath={.data.token}'
echo
cat ${dataFolder}/server/tls/server-ca.crt
`;
  const input = toYamlDocuments(objects);
  const output = await runAsRoot(server, "create the operator's account", script, { signal, input });
  const end = output.indexOf('\n');
  return {
    token: Buffer.from(output.slice(0, end), 'base64').toString(),
    caData: Buffer.from(output.slice(end + 1)).toString('base64'),
  };
}

export async function snapshotEtcd(server: Machine, signal: AbortSignal): Promise<void> {
  await runAsRoot(server, 'take a snapshot of etcd', 'k3s etcd-snapshot save --name pre-upgrade', { signal });
}
