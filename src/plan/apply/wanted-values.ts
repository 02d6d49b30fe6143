import { isList, type PlainMap } from '../../formats/plain-data.ts';
import type { ValuePath } from '../../formats/schema.ts';
import { invalidAt } from '../../formats/user-input.ts';
import { requireValid } from '../../formats/validation.ts';
import { formatPath, parsePath } from '../../formats/value-path.ts';
import { mergeValues } from '../../formats/values.ts';
import type { App } from '../apps/read-app.ts';
import { effectiveValues } from '../apps/render-catalog-app.ts';
import { entryOf, type AppSource } from '../apps/source.ts';
import { secretPathOf, withSecret } from '../apps/value-input.ts';
import { leafPaths, splitValues, stillUsable, valueAt, type AppValues } from '../apps/values.ts';
import { at } from './environment-file.ts';
import { stored } from './file-schema.ts';

/** What the file says of one app. */
export interface AppWish {
  name: string;
  source: AppSource;
  values: PlainMap;
  /** By key. Undefined stands for `stored`. */
  secrets: Map<string, string | undefined>;
  /** Of a path that starts at the app's entry. */
  placeOf: (path: ValuePath) => string;
}

/** The file's values replace the app's. Only a secret and a catalog app's tag stay if they are left out. */
export function wantedApp(wish: AppWish, present: AppValues): App {
  const { name, source, placeOf } = wish;
  const marked: ValuePath[] = [];
  let values = wish.values;
  for (const [key, value] of wish.secrets) {
    const place = placeOf(['secrets', key]);
    if (value === undefined) checkIsStored(place, key, present.secret);
    else {
      marked.push(secretPathAt(place, source, key));
      values = at(place, () => withSecret(source, values, { key, value }));
    }
  }
  checkNoClearSecret(wish, present.secret, marked);

  const kept = stillUsable(source, present.secret, values);
  const tag = source.origin.kind === 'catalog' ? present.plain.tag : undefined;
  const merged = mergeValues(kept, values, { tag: values.tag ?? tag });
  const app = { name, source, values: splitValues(source, merged, [...leafPaths(kept), ...marked]) };
  const entry = entryOf(source);
  if (entry) requireValid(effectiveValues(app, entry), entry.schema, (path) => placeOf(['values', ...path]));
  return app;
}

function secretPathAt(place: string, source: AppSource, key: string): ValuePath {
  try {
    return secretPathOf(source, key);
  } catch {
    const hint = 'Put a plain value under values. A secret variable has the key secretVariables.NAME.';
    throw invalidAt(place, `${formatPath(parsePath(key) ?? [key])} is not a secret value of this app`, hint);
  }
}

function checkIsStored(place: string, key: string, secrets: PlainMap): void {
  if (leafPaths(secrets).map(formatPath).includes(key)) return;
  throw invalidAt(
    place,
    `this environment has no ${stored} ${key} for the app`,
    'Give {file: PATH} or {env: VARIABLE}.',
  );
}

/** A list that is stored as a secret may stand in the file if a reference fills in its secret part. */
function checkNoClearSecret({ source, values, placeOf }: AppWish, kept: PlainMap, marked: ValuePath[]): void {
  const isFilledIn = (path: ValuePath): boolean =>
    isList(valueAt(values, path)) && marked.some((mark) => path.every((step, index) => mark[index] === step));
  // Not a stored text: it may be encrypted only because the chart renders it into a Secret.
  const known = leafPaths(kept).filter((path) => isList(valueAt(kept, path)) && !isFilledIn(path));
  const [path] = leafPaths(splitValues(source, mergeValues(values), [...known, ...marked]).secret);
  if (!path) return;
  const isInList = isList(valueAt(values, path));
  const key = formatPath(isInList ? [...path, 0, 'value'] : path);
  throw invalidAt(
    placeOf(['values', ...path]),
    `${formatPath(path)} ${isInList ? 'holds' : 'is'} a secret, which must not stand in this file`,
    `Move it beside values, as in "secrets: {'${key}': {env: VARIABLE}}" or with {file: PATH}.`,
  );
}
