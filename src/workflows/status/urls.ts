import { plainText } from '../../formats/plain-text.ts';
import { ifAllowed, type Reader } from '../../health/reader.ts';
import { kinds } from '../../kube/kinds.ts';
import type { LiveObject } from '../../kube/objects.ts';
import { holderOf } from './layout.ts';
import type { Holder } from './report.ts';

export type Ingress = LiveObject<{
  tls?: { hosts?: string[]; secretName?: string }[];
  rules?: { host?: string; http?: { paths: { path?: string; backend: { service?: { name: string } } }[] } }[];
}>;
type IngressRoute = LiveObject<{
  tls?: { secretName?: string };
  routes?: { match: string; services?: { name: string }[] }[];
}>;

export interface LiveUrl extends Holder {
  url: string;
  host: string;
  /** The Ingress or IngressRoute. */
  source: LiveObject;
  tlsSecret?: string;
}

interface Rule {
  host: string;
  path?: string;
  secure: boolean;
  tlsSecret?: string;
  service?: string;
}

/** Those of Ingresses, then those of Traefik's IngressRoutes. */
export async function liveUrls(reader: Reader, environments: Set<string>): Promise<LiveUrl[]> {
  const [ingresses, routes = []] = await Promise.all([
    reader.list<Ingress>(kinds.Ingress),
    ifAllowed(reader.list<IngressRoute>(kinds.IngressRoute)),
  ]);
  const found = [
    ...ingresses
      .filter(({ metadata }) => !metadata.labels?.['acme.cert-manager.io/http01-solver'])
      .map((source) => ({ source, rules: rulesOfIngress(source) })),
    ...routes.map((source) => ({ source, rules: rulesOfRoute(source) })),
  ];
  const urls: LiveUrl[] = [];
  for (const { source, rules } of found) {
    const own = await holderOf(source, reader, environments);
    for (const { host, path = '', secure, tlsSecret, service: name } of rules) {
      if (host.startsWith('*')) continue;
      // One that was made by hand belongs to the app that it leads to.
      const { namespace } = source.metadata;
      const service = !own.unit && name && (await reader.get({ ...kinds.Service, name, namespace }));
      const holder = service ? await holderOf(service, reader, environments) : own;
      const url = plainText(`${secure ? 'https' : 'http'}://${host}${path === '/' ? '' : path}`);
      urls.push({ ...holder, url, host, source, tlsSecret });
    }
  }
  return urls;
}

/** Returns the distinct URLs of any holder. */
export function urlsByHolder(urls: LiveUrl[]): (holder: Holder) => string[] {
  const key = ({ environment, unit }: Holder): string => [environment, unit].join('/');
  const groups = new Map<string, Set<string>>();
  for (const each of urls) groups.set(key(each), (groups.get(key(each)) ?? new Set<string>()).add(each.url));
  return (holder) => [...(groups.get(key(holder)) ?? [])];
}

/** One for each host, at its shortest path. */
function rulesOfIngress({ metadata, spec: { rules = [], tls = [] } }: Ingress): Rule[] {
  const secure =
    tls.length > 0 || metadata.annotations?.['traefik.ingress.kubernetes.io/router.tls'] === 'true';
  return rules.flatMap(({ host, http }) => {
    if (!host) return [];
    const [first] = (http?.paths ?? []).toSorted((a, b) => (a.path ?? '').length - (b.path ?? '').length);
    const tlsSecret = (tls.find(({ hosts }) => hosts?.includes(host)) ?? tls[0])?.secretName;
    return { host, path: first?.path, secure, tlsSecret, service: first?.backend.service?.name };
  });
}

function rulesOfRoute({ spec: { routes = [], tls } }: IngressRoute): Rule[] {
  return routes.flatMap(({ match, services }) => {
    const path = /(?<!!)\bPath(?:Prefix)?\([`"]([^`"]+)/.exec(match)?.[1];
    const rule = {
      path,
      secure: tls !== undefined,
      tlsSecret: tls?.secretName,
      service: services?.[0]?.name,
    };
    return [...match.matchAll(/(?<!!)\bHost\([`"]([\w.-]+)[`"]\)/g)].map(([, host]) => ({
      ...rule,
      host: host!,
    }));
  });
}
