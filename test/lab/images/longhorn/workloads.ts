// The workloads that Longhorn makes for itself, which Helm neither installs nor waits for.
import type { Launch } from '../image.ts';

export const namespaceOf = (launch: Launch): string => launch.worker.pod.metadata.namespace;
export const managedByLonghorn = { 'longhorn.io/managed-by': 'longhorn-manager' };

export function flag({ command }: Launch, name: string): string {
  return command[command.indexOf(name) + 1]!;
}

export function workload(launch: Launch, name: string, containers: object[], replicas?: number) {
  const labels = { app: name };
  return {
    metadata: { name, namespace: namespaceOf(launch), labels: managedByLonghorn },
    spec: {
      replicas,
      selector: { matchLabels: labels },
      template: {
        metadata: { labels },
        spec: { serviceAccountName: launch.worker.pod.spec.serviceAccountName, containers },
      },
    },
  };
}

export function isRolledOut(daemonSet: any): boolean {
  const { numberReady, desiredNumberScheduled } = daemonSet?.status ?? {};
  return numberReady > 0 && numberReady === desiredNumberScheduled;
}
