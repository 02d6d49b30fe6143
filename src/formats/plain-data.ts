export type PlainMap = Record<string, unknown>;

export function isPlainMap(value: unknown): value is PlainMap {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Date);
}

export function isList(value: unknown): value is unknown[] {
  return Array.isArray(value);
}

export function definedEntries(map: PlainMap): [string, unknown][] {
  return Object.entries(map).filter(([, value]) => value !== undefined);
}

/** Keys come from users, so `constructor` and `__proto__` must not find what every object inherits. */
export function own<T>(map: Record<string, T> | undefined, key: string): T | undefined {
  return map && Object.hasOwn(map, key) ? map[key] : undefined;
}
