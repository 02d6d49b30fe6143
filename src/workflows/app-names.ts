import { kinds } from '../kube/kinds.ts';
import { appUnit, environmentRoot } from '../model/flux-objects.ts';
import { fluxNamespace } from '../model/names.ts';
import { findCluster } from './find-cluster.ts';
import type { Job } from './job.ts';

/** The apps of each environment. */
export type AppNames = Record<string, string[]>;

/** From the cluster alone, which needs no key and so no passphrase. */
export async function appNames(job: Job): Promise<AppNames> {
  const { kube, card } = await findCluster(job);
  const units = await kube.list(kinds.Kustomization, { namespace: card?.context.name });
  const names = new Map<string, string[]>();
  for (const { name, namespace = '' } of units.map(({ metadata }) => metadata)) {
    if (name === environmentRoot(namespace).name && namespace !== fluxNamespace) names.set(namespace, []);
  }
  for (const { name, namespace = '' } of units.map(({ metadata }) => metadata)) {
    const prefix = appUnit(namespace, '').name;
    if (name.startsWith(prefix)) names.get(namespace)?.push(name.slice(prefix.length));
  }
  return Object.fromEntries(names);
}
