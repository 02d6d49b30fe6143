// The part of k3s that every node runs.
import { randomBytes } from 'node:crypto';
import { base64 } from '../cluster/credentials.ts';
import { families } from '../hosts/operating-system.ts';
import { kubeletPort } from '../layout.ts';
import type { NodeSpec } from '../node/node-object.ts';
import { agentCaFile, type K3sCluster } from './cluster.ts';
import { Fatal } from './config.ts';
import { listenOnHost } from './listener.ts';
import { nodeFinalizer, passwordSecretOf } from './node-controller.ts';
import { architectureOf, type Run } from './run.ts';
import { authenticate, clusterAt, sha256 } from './tokens.ts';

const passwordFile = '/etc/rancher/node/password';
const waiting = 'Waiting to retrieve agent configuration; server is not ready';
const reservedLabel = /^([^/]+\.)?(kubernetes|k8s)\.io\//;
const kubeletLabel =
  /^(([^/]+\.)?(node|kubelet)\.kubernetes\.io\/.+|kubernetes\.io\/(hostname|os|arch)|(topology|failure-domain\.beta)\.kubernetes\.io\/(zone|region)|beta\.kubernetes\.io\/(os|arch|instance-type))$/;

export async function runAgent(run: Run) {
  const token = await run.token('token');
  if (!token) throw new Fatal('--token is required');
  if (!run.config.get('server')) throw new Fatal('--server is required');
  const spec = nodeSpecOf(run);
  const cluster = await run.persist(waiting, () => {
    // An agent remembers all servers, so the one in its config need not be up.
    const known = [...run.host.world.k3sClusters.values()].find(
      ({ caCert, hasQuorum }) => hasQuorum && caCert === run.host.disk.read(agentCaFile),
    );
    const found = known ?? clusterAt(run);
    authenticate(found, token, 'agent');
    if (!found.hasQuorum) throw new Fatal('503 Service Unavailable');
    return found;
  });
  await Promise.all([listenOnHost(run, cluster, [kubeletPort]), checkNodePassword(run, cluster)]);
  await startNode(run, cluster, spec, {});
}

/** Refuses what the kubelet refuses. */
export function nodeSpecOf({ host, config, nodeName, version }: Run): NodeSpec {
  const labels = Object.fromEntries(config.list('node-label').map((label) => label.split('=')));
  const forbidden = Object.keys(labels).filter((key) => reservedLabel.test(key) && !kubeletLabel.test(key));
  if (forbidden.length > 0) {
    throw new Fatal(
      `kubelet exited: failed to validate kubelet flags: unknown 'kubernetes.io' or 'k8s.io' labels specified with --node-labels: [${forbidden.join(' ')}]`,
    );
  }
  const taints = config.list('node-taint').map((taint) => {
    const [, key, value, effect] =
      /^([^=:]+)(?:=([^:]*))?:(NoSchedule|PreferNoSchedule|NoExecute)$/.exec(taint) ?? [];
    if (!key) throw new Fatal(`kubelet exited: invalid taint spec: ${taint}`);
    return { key, value, effect };
  });
  const [ip = host.address] = config.list('node-ip');
  if (ip !== host.address) throw new Fatal(`node IP: "${ip}" not found in the host's network interfaces`);
  return {
    name: nodeName,
    ip,
    version,
    architecture: architectureOf(host),
    osImage: families[host.options.family].release.PRETTY_NAME,
    machineID: host.disk.read('/etc/machine-id')?.trim(),
    labels: { ...labels, 'node.kubernetes.io/instance-type': 'k3s' },
    taints,
  };
}

/** A name belongs to the machine that first used it, until its Node is deleted. */
export async function checkNodePassword(run: Run, { scope: { api } }: K3sCluster) {
  const { disk } = run.host;
  if (!disk.has(passwordFile)) disk.write(passwordFile, `${randomBytes(16).toString('hex')}\n`, 0o600);
  const hash = base64(sha256(disk.read(passwordFile)!));
  const metadata = passwordSecretOf(run.nodeName);
  await run.persist(waiting, async () => {
    const secret = { metadata, type: 'k3s.cattle.io/node-password', immutable: true, data: { hash } };
    if ((await api.create('Secret', secret)) || (await api.get('Secret', metadata))?.data.hash === hash)
      return;
    throw new Fatal(
      `Node password rejected, duplicate hostname or contents of '${passwordFile}' may not match server node-passwd entry, try enabling a unique node name with the --with-node-id flag`,
    );
  });
}

/** `own` is the metadata that k3s sets through the API, at every start. */
export async function startNode(
  run: Run,
  cluster: K3sCluster,
  spec: NodeSpec,
  own: { labels?: object; annotations?: object },
) {
  const { host, nodeName: name } = run;
  run.signal.throwIfAborted();
  host.disk.write(agentCaFile, cluster.caCert);
  host.disk.makeFolder('/var/lib/kubelet/pods');
  cluster.nodeNames.set(host, name);
  run.atEnd(() => cluster.guest.call('stopKubelet', name));
  await cluster.guest.call('startKubelet', spec).catch((error) => {
    throw new Fatal(`Unable to register node with API server: ${error.message}`);
  });
  const annotations = {
    'k3s.io/hostname': name,
    'k3s.io/internal-ip': spec.ip,
    'k3s.io/node-args': JSON.stringify(run.config.redactedArgs()),
    ...own.annotations,
  };
  await cluster.scope.api.patch(
    'Node',
    { name },
    { metadata: { ...own, annotations, finalizers: [nodeFinalizer] } },
  );
}
