import { kinds } from '../../kube/kinds.ts';
import type { Kube } from '../../kube/kube.ts';
import { PcloudError } from '../../model/errors.ts';
import type { KubeObject } from '../../model/objects.ts';

interface Routed extends KubeObject {
  spec?: {
    tls?: { secretName?: string }[];
    rules?: { http?: { paths: { backend: { service?: { name: string } } }[] } }[];
  };
}

const routedKinds = [kinds.Ingress, { apiVersion: 'traefik.io/v1alpha1', kind: 'Middleware' }];

/**
 * Once the environment `a-b` exists, the policy pcloud-route-names keeps `a` from names that start with `b-`.
 * This finds those that `a` took earlier, and that Traefik would mistake for the new environment's.
 */
export async function checkNoRouteClash(kube: Kube, environment: string): Promise<void> {
  const words = environment.split('-');
  for (let split = 1; split < words.length; split++) {
    const namespace = words.slice(0, split).join('-');
    const prefix = `${words.slice(split).join('-')}-`;
    const lists = await Promise.all(routedKinds.map((kind) => kube.list<Routed>(kind, { namespace })));
    const clash = lists.flat().find((object) => namesIn(object).some((name) => overlaps(name, prefix)));
    if (!clash) continue;
    throw new PcloudError(
      'refused',
      `the ingress would confuse the routes of "${environment}" with the ${clash.kind} ${clash.metadata.name} in "${namespace}"`,
      'Choose another name, or first remove the app that has that object.',
    );
  }
}

function namesIn({ metadata, spec }: Routed): string[] {
  const backends = spec?.rules?.flatMap(({ http }) => http?.paths ?? []) ?? [];
  return [
    metadata.name,
    ...backends.flatMap(({ backend }) => backend.service?.name ?? []),
    ...(spec?.tls?.flatMap(({ secretName }) => secretName ?? []) ?? []),
  ];
}

/** Traefik turns every run of other characters into one hyphen, and appends a host or a port. */
function overlaps(name: string, prefix: string): boolean {
  const joined = `-${name}-`.replace(/[^a-z0-9]+/g, '-').slice(1);
  return joined.startsWith(prefix) || prefix.startsWith(joined);
}
