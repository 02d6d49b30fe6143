import { hasCondition } from '../../kube/kinds.ts';
import { aborted } from '../../kube/waiting.ts';
import { until } from '../../kube/watch.ts';
import { longhornDriver } from '../../node/volumes.ts';
import { echo } from '../echo.ts';
import type { Launch } from '../image.ts';
import { runManager } from './manager.ts';
import { runRecurringJob } from './recurring-jobs.ts';
import { uninstall } from './uninstall.ts';
import { flag, namespaceOf, workload } from './workloads.ts';

/** The manager's image does many jobs. Its upgrade hooks have nothing to do here, and complete. */
export function runLonghornManagerImage(launch: Launch) {
  if (launch.container.name === 'wait-longhorn-manager') return waitForManager(launch);
  const commands = {
    daemon: runManager,
    'deploy-driver': deployDriver,
    csi: runCsiPlugin,
    'recurring-job': runRecurringJob,
    uninstall,
  };
  const word = launch.command.find((word) => Object.hasOwn(commands, word));
  return (word ? commands[word] : echo)(launch);
}

function waitForManager(launch: Launch) {
  return until(launch, [`Pod?metadata.namespace=${namespaceOf(launch)}`], (pods) =>
    pods.some((pod) => pod.metadata.labels?.app === 'longhorn-manager' && hasCondition(pod, 'Ready')),
  );
}

async function deployDriver(launch: Launch) {
  const { api, env } = launch;
  for (const role of ['attacher', 'provisioner', 'resizer', 'snapshotter']) {
    const name = `csi-${role}`;
    const setting = (suffix: string) => env[`CSI_${role.toUpperCase()}_${suffix}`];
    const replicas = Number(setting('REPLICA_COUNT') ?? 3);
    await api.apply('Deployment', workload(launch, name, [{ name, image: setting('IMAGE') }], replicas));
  }
  const plugin = workload(launch, 'longhorn-csi-plugin', [
    { name: 'node-driver-registrar', image: env.CSI_NODE_DRIVER_REGISTRAR_IMAGE },
    { name: 'longhorn-liveness-probe', image: env.CSI_LIVENESS_PROBE_IMAGE },
    {
      name: 'longhorn-csi-plugin',
      image: flag(launch, '--manager-image'),
      command: ['longhorn-manager', 'csi'],
    },
  ]);
  await api.apply('DaemonSet', plugin);
  await api.apply('CSIDriver', { metadata: { name: longhornDriver }, spec: { podInfoOnMount: true } });
  await aborted(launch.signal);
}

/** A volume attaches once the node's instance manager runs. */
async function runCsiPlugin(launch: Launch) {
  const { name, drivers } = launch.worker.node;
  drivers.set(longhornDriver, (signal) =>
    until({ ...launch, signal }, [`Pod?metadata.name=instance-manager-${name}`], ([pod]) =>
      hasCondition(pod, 'Ready'),
    ),
  );
  await aborted(launch.signal);
  drivers.delete(longhornDriver);
}
