import { isMap, parseAllDocuments, visit, type Document, type YAMLMap } from 'yaml';
import { PcloudError } from '../model/errors.ts';
import { isList, type PlainMap } from './plain-data.ts';
import { applyEdits, contentEnd, lineNumberOf, lineStart } from './text-edits.ts';
import type { ParsedPair } from './yaml-spans.ts';

export interface Kustomization {
  text: string;
  root?: YAMLMap.Parsed;
  /** The `resources` entry that counts, unless an alias ties it to another part of the file. */
  pair?: ParsedPair;
  resources: string[];
  otherFields: PlainMap;
}

/** Reads as kustomize does: the first document, keys in any letter case, and the last of equal keys. */
export function readKustomization(text: string): Kustomization {
  const document = firstDocument(text);
  const root = isMap(document?.contents) ? document.contents : undefined;
  const fields = (document?.toJS() ?? {}) as PlainMap;
  if (!root && document?.toJS() != null) throw broken('it is not a map of fields');
  const keys = Object.keys(fields).filter((key) => key.toLowerCase() === 'resources');
  const key = keys.sort().at(-1);
  const resources = (key && fields[key]) ?? [];
  if (!isList(resources)) throw broken('resources is not a list');
  const pair = root?.items.findLast((item) => String(item.key) === key);
  return {
    text,
    root,
    pair: document && pair && !isShared(document, pair) ? pair : undefined,
    resources: resources.map(String),
    otherFields: Object.fromEntries(Object.entries(fields).filter(([name]) => !keys.includes(name))),
  };
}

export function broken(cause: string): PcloudError {
  return new PcloudError(
    'broken-repo',
    `cannot use a kustomization.yaml: ${cause}`,
    'Correct the file in a checkout (pcloud clone), push, then run the same command again.',
  );
}

function isShared(document: Document, { value }: ParsedPair): boolean {
  let shared = false;
  visit(document, {
    Alias(_, alias) {
      shared ||= alias === value || alias.source === value?.anchor;
    },
  });
  return shared;
}

/**
 * Go lets a bracket or a quote go on at any indent, and the `yaml` package does not. Such lines are joined
 * in a copy of the same length, so that offsets into the copy hold for the text.
 */
function firstDocument(text: string): Document.Parsed | undefined {
  let copy = text.replace(/\r(?!\n)/g, '\n');
  let firstError: string | undefined;
  for (;;) {
    const [document] = parseAllDocuments(copy, {
      merge: true,
      uniqueKeys: false,
      keepSourceTokens: true,
      logLevel: 'error',
    });
    const error = document?.errors[0];
    if (!error) return document;
    firstError ??= `invalid YAML on line ${lineNumberOf(copy, error.pos[0])}`;
    const end = error.pos[0] + copy.slice(error.pos[0]).search(/\S|$/);
    const start = contentEnd(copy, end);
    const isUnclosed = /^(Flow \w+ in block collection|Missing closing)/.test(error.message);
    if (!isUnclosed || !copy.slice(start, end).includes('\n')) throw broken(firstError);
    const line = lineStart(copy, start);
    const from = line + copy.slice(line, start).search(/(^|\s)#|$/);
    copy = applyEdits(copy, [{ start: from, end, text: ' '.repeat(end - from) }]);
  }
}
