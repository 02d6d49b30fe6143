import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Api } from '../kube/api.ts';
import { retry } from '../kube/waiting.ts';
import { apiServerIp, type LabPaths, serviceRange } from '../layout.ts';

const etcdUrl = 'http://127.0.0.1:2379';

/** Resolves when the API server is ready, to the functions that restart it and the whole control plane. */
export async function startControlPlane(paths: LabPaths, api: Api) {
  const state = (name: string) => join(paths.state, name);

  async function startApiServer() {
    const child = start(paths, 'kube-apiserver', {
      'etcd-servers': etcdUrl,
      // It listens on the address of its own Service, so that no call passes through a forwarder.
      'bind-address': apiServerIp,
      'advertise-address': apiServerIp,
      'secure-port': 443,
      'endpoint-reconciler-type': 'none',
      'service-cluster-ip-range': serviceRange,
      'tls-cert-file': state('serving.pem'),
      'tls-private-key-file': state('serving.pem'),
      'client-ca-file': state('ca.crt'),
      'service-account-issuer': 'https://kubernetes.default.svc.cluster.local',
      'service-account-key-file': state('server.crt'),
      'service-account-signing-key-file': state('server.key'),
      'authorization-mode': 'Node,RBAC',
      'allow-privileged': true,
      'kubelet-preferred-address-types': 'InternalIP',
      'disable-admission-plugins': 'TaintNodesByCondition',
    });
    await retry(0.1, async () => (await api.open('GET', '/readyz')).resume());
    return child;
  }

  const startEtcd = () =>
    start(paths, 'etcd', {
      'data-dir': state('etcd'),
      'listen-client-urls': etcdUrl,
      'advertise-client-urls': etcdUrl,
      // A lone member still waits out one election.
      'heartbeat-interval': 50,
      'election-timeout': 250,
    });
  const client = { kubeconfig: paths.kubeconfig, 'leader-elect': false, 'secure-port': 0 };
  const startControllers = () => [
    start(paths, 'kube-scheduler', client),
    start(paths, 'kube-controller-manager', {
      ...client,
      // The simulated nodes send no heartbeats.
      controllers: '*,-node-lifecycle-controller',
      'root-ca-file': state('ca.crt'),
      'service-account-private-key-file': state('server.key'),
      'flex-volume-plugin-dir': state('flex-volumes'),
    }),
  ];
  const startAll = async () => ({
    etcd: startEtcd(),
    apiServer: await startApiServer(),
    controllers: startControllers(),
  });

  let running = await startAll();
  return {
    async restartApiServer() {
      await kill(running.apiServer);
      running.apiServer = await startApiServer();
    },
    async restartAll() {
      await Promise.all(Object.values(running).flat().map(kill));
      running = await startAll();
    },
  };
}

function kill(child: ChildProcess) {
  child.removeAllListeners('exit').kill('SIGKILL');
  return once(child, 'exit');
}

function start(paths: LabPaths, program: string, flags: object) {
  const logFile = join(paths.logs, `${program}.log`);
  const log = openSync(logFile, 'a');
  const args = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
  // Fewer garbage collections: a lab is short of processors sooner than of memory.
  const env = { GOGC: '200', ...process.env };
  return spawn(program, args, { env, stdio: ['ignore', log, log] }).on('exit', () => {
    throw new Error(`${program} ended:\n${readFileSync(logFile, 'utf8').slice(-2000)}`);
  });
}
