import { readFile } from 'node:fs/promises';
import { toYaml } from '../formats/yaml.ts';
import { loadClusterAccess, type KubeconfigChoice } from './kubeconfig.ts';
import { clusterFields, entryName, type NewContext } from './write-kubeconfig.ts';

/** The way to a kubeconfig's cluster, less what belongs to that machine: its proxy and its key for the bastion. */
export async function wayToCluster(choice: KubeconfigChoice): Promise<Omit<NewContext, 'name' | 'token'>> {
  const { cluster, route } = await loadClusterAccess(choice);
  const { server, caData, caFile, tlsServerName } = cluster;
  const url = Object.assign(new URL(server), { username: '', password: '' });
  const bastion = route.bastion && { ...route.bastion, identityFile: undefined };
  return {
    server: url.href.replace(/\/$/, ''),
    caData: caData ?? (caFile ? await readFile(caFile, 'base64') : ''),
    tlsServerName,
    route: Object.keys(route).length > 0 ? { ...route, bastion } : undefined,
  };
}

/** A kubeconfig with this one context. `more` holds further fields of its cluster. */
export function kubeconfigText(context: NewContext & { namespace?: string }, more?: object): string {
  const { name, caData, token, namespace } = context;
  const entry = entryName(name, caData);
  return toYaml({
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': name,
    contexts: [{ name, context: { cluster: entry, user: entry, namespace } }],
    clusters: [{ name: entry, cluster: { ...clusterFields(context), ...more } }],
    users: [{ name: entry, user: { token } }],
  });
}
