import { isDeepStrictEqual } from 'node:util';
import type { Member } from '../../model/machines.ts';
import { hostAnnotation, poolLabel, type ClusterNode, type Taint } from '../../model/nodes.ts';

/** Lists what came from the pool, so that what the pool drops is removed and nothing else is. */
const ownedAnnotation = 'pcloud/from-pool';

interface Owned {
  labels: string[];
  annotations: string[];
  taints: string[];
}

/** The merge patch that gives a node its pool's labels, annotations and taints; undefined if it has them. */
export function marksPatch({ metadata, spec }: ClusterNode, { host, pool }: Member): object | undefined {
  const before = JSON.parse(metadata.annotations?.[ownedAnnotation] ?? '{}') as Partial<Owned>;
  const wantedTaints = (pool.taints ?? []).map(parseTaint);
  const owned: Owned = {
    labels: Object.keys(pool.labels ?? {}),
    annotations: Object.keys(pool.annotations ?? {}),
    taints: wantedTaints.map(taintId),
  };
  const labels = changes(metadata.labels, before.labels, { ...pool.labels, [poolLabel]: pool.name });
  const annotations = changes(metadata.annotations, before.annotations, {
    ...pool.annotations,
    [hostAnnotation]: host.host,
    [ownedAnnotation]: JSON.stringify(owned),
  });
  const present = spec.taints ?? [];
  const ours = [...(before.taints ?? []), ...owned.taints];
  const taints = [...present.filter((taint) => !ours.includes(taintId(taint))), ...wantedTaints];
  const sameTaints = isDeepStrictEqual(taints.map(taintText).sort(), present.map(taintText).sort());
  if (sameTaints && Object.keys({ ...labels, ...annotations }).length === 0) return undefined;
  if (sameTaints) return { metadata: { labels, annotations } };
  // The list is replaced whole, so it must be the one that was read.
  return { metadata: { labels, annotations, resourceVersion: metadata.resourceVersion }, spec: { taints } };
}

export function parseTaint(text: string): Taint {
  const [pair = '', effect = ''] = text.split(':');
  const [key = '', value] = pair.split('=');
  return { key, value, effect };
}

function changes(
  present: Record<string, string> = {},
  owned: string[] = [],
  wanted: Record<string, string>,
): Record<string, string | null> {
  const dropped = owned
    .filter((key) => key in present && !(key in wanted))
    .map((key) => [key, null] as const);
  const differing = Object.entries(wanted).filter(([key, value]) => present[key] !== value);
  return Object.fromEntries<string | null>([...dropped, ...differing]);
}

function taintId({ key, effect }: Taint): string {
  return `${key}:${effect}`;
}

function taintText(taint: Taint): string {
  return `${taintId(taint)}=${taint.value ?? ''}`;
}
