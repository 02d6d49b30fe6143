// What a third party's chart says of its values without a schema: by its defaults, and by what it renders.
import { closest, distance } from 'fastest-levenshtein';
import { isPlainMap, type PlainMap } from '../../formats/plain-data.ts';
import { formatPath } from '../../formats/value-path.ts';
import { PcloudError } from '../../model/errors.ts';
import type { Manifest } from '../../model/objects.ts';
import type { App } from './read-app.ts';
import { allValues, leafPaths, splitValues, textsIn, valueAt, type AppValues } from './values.ts';

/** A text that the chart puts into Secrets and nowhere else is secret, whatever its name. */
export function withRenderedSecrets({ source, values }: App, objects: Manifest[]): AppValues {
  const hidden = objects
    .filter(({ kind }) => kind === 'Secret')
    .flatMap(({ data, stringData }) => [
      ...textsIn(data).map((text) => Buffer.from(text, 'base64').toString()),
      ...textsIn(stringData),
    ]);
  const open = textsIn(objects.filter(({ kind }) => kind !== 'Secret'));
  const isHidden = (text: string): boolean =>
    hidden.some((each) => each.includes(text)) && !open.some((each) => each.includes(text));
  const found = leafPaths(values.plain).filter((path) => {
    const value = valueAt(values.plain, path);
    return typeof value === 'string' && value !== '' && isHidden(value);
  });
  return splitValues(source, allValues(values), [...leafPaths(values.secret), ...found]);
}

/** To a template, any text but the empty one is true. */
export function checkSwitches(values: PlainMap, defaults: unknown): void {
  for (const path of leafPaths(values)) {
    const value = valueAt(values, path);
    const saysNo = typeof value === 'string' && /^(false|no|n|off)$/i.test(value);
    if (!saysNo || typeof valueAt(defaults, path) !== 'boolean') continue;
    throw new PcloudError(
      'invalid-input',
      `${formatPath(path)} is a switch, and the chart would take the text "${value}" for true`,
      'Write false, without quotes.',
    );
  }
}

/** Helm ignores a key that the chart does not use. A chart need not list all that it uses, so this only warns. */
export function likelyTypos(values: PlainMap, defaults: unknown, path: string[] = []): string[] {
  const known = isPlainMap(defaults) ? Object.keys(defaults) : [];
  if (known.length === 0) return [];
  return Object.entries(values).flatMap(([key, value]) => {
    const at = [...path, key];
    if (known.includes(key)) return isPlainMap(value) ? likelyTypos(value, valueAt(defaults, [key]), at) : [];
    const meant = closest(key, known);
    if (distance(key, meant) > Math.min(2, key.length / 4)) return [];
    return `The chart's values.yaml has no ${formatPath(at)}; did you mean ${formatPath([...path, meant])}?`;
  });
}
