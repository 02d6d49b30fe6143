import { pathOf } from '../../kube/kinds.ts';
import { until } from '../../kube/watch.ts';
import { longhornDriver } from '../../node/volumes.ts';
import type { Launch } from '../image.ts';
import { webhookNames } from './manager.ts';
import { managedByLonghorn, namespaceOf } from './workloads.ts';

/** The chart's pre-delete hook: destroys every volume, but only once that is confirmed. */
export async function uninstall(launch: Launch) {
  const { api } = launch;
  const namespace = namespaceOf(launch);
  const confirmation = await api.get('Setting', { name: 'deleting-confirmation-flag', namespace });
  if (confirmation?.value !== 'true') {
    throw new Error('cannot uninstall Longhorn because deleting-confirmation-flag is set to `false`');
  }
  await api.remove('Volume', { namespace });
  await until(launch, ['Volume'], (volumes) => volumes.length === 0);
  await api.remove('DaemonSet', { name: 'longhorn-manager', namespace });
  await until(launch, [`Pod?metadata.namespace=${namespace}`], (pods) =>
    pods.every(({ metadata }) => metadata.labels?.app !== 'longhorn-manager'),
  );
  const query = new URLSearchParams({ labelSelector: Object.entries(managedByLonghorn)[0]!.join('=') });
  for (const kind of ['Deployment', 'DaemonSet', 'Pod'])
    await api.send('DELETE', `${pathOf(kind, { namespace })}?${query}`);
  const clusterWide = { ...webhookNames, CSIDriver: longhornDriver, StorageClass: 'longhorn' };
  for (const [kind, name] of Object.entries(clusterWide)) await api.remove(kind, { name });
}
