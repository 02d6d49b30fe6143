// Which cluster a starting server belongs to: the one on its disk, else the one it is told to join, else a new one.
import { randomBytes } from 'node:crypto';
import { etcdFile, etcdFolder, K3sCluster, sqliteFile } from './cluster.ts';
import { Fatal } from './config.ts';
import type { Run } from './run.ts';
import { authenticate, clusterAt, parseToken } from './tokens.ts';

export async function openDatastore(run: Run): Promise<K3sCluster> {
  const { disk, world } = run.host;
  const token = await run.token('token');
  if (disk.has(`${etcdFolder}/tombstone`)) disk.remove(etcdFolder);
  const id = disk.read(etcdFile) ?? disk.read(sqliteFile);
  if (id === undefined) return run.config.get('server') ? join(run, token) : found(run, token);
  const cluster = world.k3sClusters.get(id);
  if (!cluster) throw new Fatal('the lab has dropped this cluster, since for a time no server held its data');
  reopen(run, cluster, token);
  return cluster;
}

async function found(run: Run, token?: string): Promise<K3sCluster> {
  const { caHash, password } = parseToken(token ?? randomBytes(16).toString('hex'));
  if (caHash)
    throw new Fatal('failed to normalize server token; the first server must be given a short token');
  const cluster = await K3sCluster.found(run, password);
  if (run.config.get('cluster-init') === 'true') addMember(run, cluster);
  else run.host.disk.write(sqliteFile, cluster.id, 0o600);
  return cluster;
}

async function join(run: Run, token?: string): Promise<K3sCluster> {
  if (!token) throw new Fatal('K3S_TOKEN is required to join a cluster');
  const cluster = clusterAt(run);
  authenticate(cluster, token, 'server');
  checkCriticalValues(run, cluster);
  if (!cluster.usesEtcd)
    throw new Fatal(`${run.config.get('server')}/v1-k3s/server-bootstrap: 400 Bad Request: etcd disabled`);
  const members = () => [...cluster.members.values()];
  if (members().some(({ nodeName }) => nodeName === run.nodeName)) {
    throw new Fatal(
      'etcd cluster join failed: duplicate node name found, please use a unique name for this node',
    );
  }
  await run.persist('Waiting for other members to finish joining etcd cluster', () => {
    if (!members().every(({ address }) => cluster.isServedBy(address)))
      throw new Fatal('etcdserver: unhealthy cluster');
  });
  addMember(run, cluster);
  return cluster;
}

function reopen(run: Run, cluster: K3sCluster, token?: string) {
  const { config, host } = run;
  const { disk } = host;
  if (token && parseToken(token).password !== cluster.password) {
    throw new Fatal('bootstrap data already found and encrypted with different token');
  }
  if (!disk.has(etcdFile)) {
    if (config.get('server'))
      throw new Fatal('tls/server-ca.crt newer than datastore and could cause a cluster outage');
    if (config.get('cluster-init') === 'true') {
      addMember(run, cluster);
      disk.remove(sqliteFile);
      disk.write(`${sqliteFile}.migrated`, cluster.id, 0o600);
    }
  } else if (!cluster.members.has(disk.read(`${etcdFolder}/name`)!)) {
    disk.write(`${etcdFolder}/tombstone`, '');
    throw new Fatal('this node has been removed from the cluster - please restart k3s to rejoin the cluster');
  }
  // A server that has its data compares its values only with the one that it names, if that is up.
  const named = config.get('server') && host.world.network.resolve(new URL(config.get('server')!).hostname);
  if (named && cluster.isServedBy(named)) checkCriticalValues(run, cluster);
  else cluster.critical = config.critical();
}

function checkCriticalValues(run: Run, cluster: K3sCluster) {
  const different = Object.entries(run.config.critical()).filter(
    ([name, value]) => cluster.critical[name] !== value,
  );
  for (const [name] of different) run.log('warning', `critical configuration mismatched: ${name}`);
  if (different.length > 0) {
    throw new Fatal(
      'failed to validate server configuration: critical configuration value mismatch between servers',
    );
  }
}

function addMember({ host, nodeName }: Run, cluster: K3sCluster) {
  const name = `${nodeName}-${randomBytes(4).toString('hex')}`;
  cluster.usesEtcd = true;
  cluster.members.set(name, { nodeName, address: host.address });
  host.disk.write(`${etcdFolder}/name`, name, 0o600);
  host.disk.write(etcdFile, cluster.id, 0o600);
  host.disk.makeFolder(`${etcdFolder}/member/wal`);
}
