import { isDeepStrictEqual } from 'node:util';
import { diff3Merge } from 'node-diff3';
import { isList, isPlainMap, own, type PlainMap } from './plain-data.ts';

const CONFLICT = Symbol('conflict');

/** Three-way merge of parsed values; undefined is a key that is absent. Gives CONFLICT if both changed one field. */
export function mergeByKeys(original: unknown, edited: unknown, next: unknown): unknown {
  if (isDeepStrictEqual(original, edited)) return next;
  if (isDeepStrictEqual(original, next) || isDeepStrictEqual(edited, next)) return edited;
  if (isPlainMap(edited) && isPlainMap(next))
    return mergeMaps(isPlainMap(original) ? original : {}, edited, next);
  if (isList(edited) && isList(next)) return mergeLists(isList(original) ? original : [], edited, next);
  return CONFLICT;
}

/** What tells a Kubernetes object, a container, a variable or a port from its neighbours. */
export function identityOf(item: unknown): string | undefined {
  if (!isPlainMap(item)) return undefined;
  const { name, namespace } = isPlainMap(item.metadata) ? item.metadata : item;
  return typeof name === 'string' ? JSON.stringify([item.kind, namespace, name]) : undefined;
}

function mergeMaps(original: PlainMap, edited: PlainMap, next: PlainMap): PlainMap | typeof CONFLICT {
  const entries = Object.keys({ ...edited, ...next }).map((key): [string, unknown] => [
    key,
    mergeByKeys(own(original, key), own(edited, key), own(next, key)),
  ]);
  if (entries.some(([, value]) => value === CONFLICT)) return CONFLICT;
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

function mergeLists(original: unknown[], edited: unknown[], next: unknown[]): unknown {
  const [base, ours, theirs] = [original, edited, next].map(byIdentity);
  if (base && ours && theirs) {
    const merged = mergeMaps(base, ours, theirs);
    if (merged === CONFLICT) return CONFLICT;
    // Order can matter (init containers, variables), so a new item goes after the one that it follows in `next`.
    const order = Object.keys(ours);
    Object.keys(theirs).forEach((id, index, ids) => {
      if (!order.includes(id)) order.splice(order.indexOf(ids[index - 1] ?? '') + 1, 0, id);
    });
    return order.filter((id) => id in merged).map((id) => merged[id]);
  }
  if ([original, edited, next].every((list) => list.length === 1)) {
    const item = mergeByKeys(original[0], edited[0], next[0]);
    return item === CONFLICT ? CONFLICT : [item];
  }
  const encode = (list: unknown[]): string[] => list.map((item) => JSON.stringify(item));
  const regions = diff3Merge(encode(edited), encode(original), encode(next));
  if (regions.some((region) => region.conflict)) return CONFLICT;
  return regions.flatMap((region) => region.ok ?? []).map((item): unknown => JSON.parse(item));
}

function byIdentity(list: unknown[]): PlainMap | undefined {
  const items = new Map(list.map((item) => [identityOf(item), item]));
  return items.size === list.length && !items.has(undefined)
    ? (Object.fromEntries(items) as PlainMap)
    : undefined;
}
