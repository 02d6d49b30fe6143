import { JUDGED_KINDS } from '../../health/judge-object.ts';
import { RELEASE_LABEL } from '../../health/judge-release.ts';
import type { Reader } from '../../health/reader.ts';
import { kinds } from '../../kube/kinds.ts';
import { environmentUnit } from '../../model/flux-objects.ts';
import { longhornNamespace } from '../../model/longhorn.ts';
import type { ObjectKind } from '../../model/objects.ts';
import { readFreshness } from '../backup/freshness.ts';
import type { Target } from './target.ts';

/** The largest come first, since the requests share a few connections. */
const EVERYWHERE = [
  kinds.Kustomization,
  kinds.GitRepository,
  kinds.HelmRelease,
  ...JUDGED_KINDS,
  kinds.Certificate,
  kinds.IngressRoute,
];

/** What the platform's units apply once a component runs. */
const BY_COMPONENT: Record<string, ObjectKind[]> = {
  metallb: [kinds.IPAddressPool, kinds.L2Advertisement],
  longhorn: [kinds.LonghornRecurringJob],
  'cert-manager': [kinds.ClusterIssuer],
};

/** Asks at once for all that a healthy tree needs. An error is kept for whoever reads from that list. */
export function prefetchTree(reader: Reader, target: Target): void {
  void Promise.allSettled([
    ...EVERYWHERE.map((kind) => reader.list(kind, target.environment, RELEASE_LABEL)),
    ...(target.colleague ? [] : readsOfOperator(reader, target)),
  ]);
}

function readsOfOperator(reader: Reader, { environment: name, marker }: Target): Promise<unknown>[] {
  if (name) {
    return [
      reader.get({ ...kinds.Kustomization, ...environmentUnit(name) }),
      reader.get({ ...kinds.Namespace, name }),
      reader.list(kinds.LonghornVolume, longhornNamespace),
    ];
  }
  const applied = marker.components.split(',').flatMap((component) => BY_COMPONENT[component] ?? []);
  return [
    ...[kinds.Namespace, kinds.Node, kinds.LonghornNode, ...applied].map((kind) => reader.list(kind)),
    readFreshness(reader),
  ];
}
