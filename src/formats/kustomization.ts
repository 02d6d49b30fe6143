import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { isScalar, isSeq } from 'yaml';
import { appendEntry, deleteEntry } from './kustomization-lists.ts';
import { broken, readKustomization, type Kustomization } from './kustomization-reader.ts';
import {
  applyEdits,
  columnOf,
  deleteLines,
  insertLinesAfter,
  insertLinesBefore,
  lineEnd,
  type Edit,
} from './text-edits.ts';
import { inlineYaml, quoted } from './yaml-emitter.ts';
import { entrySpans, spanOf } from './yaml-spans.ts';

/** kustomize refuses a file whose fields are all null; `resources: []` would make each entry change a line. */
export const emptyKustomization = `apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
buildMetadata: [] # keeps this file valid while it lists nothing
resources:
`;

// A list that pcloud had to start says what stood there before, so that removing its entries can put that
// back: by a comment, or in brackets (JSON has no comments) by the number of spaces after the opening one.
const ADDED_KEY = 'resources: # added by pcloud';
const NO_KEY_PADDING = ' ';
const NULL_SPELLINGS = ['null', '~', 'Null', 'NULL', ''];
const paddingFor = (spelling: string): string => ' '.repeat(NULL_SPELLINGS.indexOf(spelling) + 2);

export function listResources(text: string): string[] {
  return plainList(text) ?? readKustomization(text).resources;
}

/** Appends the resources that are not listed yet, and leaves every other byte alone. */
export function addResources(text: string, resources: readonly string[]): string {
  const plain = plainList(text);
  if (plain) {
    const added = resources.filter(
      (each, index) => ![...plain, ...resources.slice(0, index)].some((listed) => isSamePath(listed, each)),
    );
    return text + added.map((resource) => `  - ${inlineYaml(resource)}\n`).join('');
  }
  let file = readKustomization(text);
  for (const resource of resources) {
    if (file.resources.some((listed) => isSamePath(listed, resource))) continue;
    file = firstThatLists([...file.resources, resource], file, waysToAdd(file, resource));
  }
  return file.text;
}

/** Undoes `addResources` to the byte. */
export function removeResources(text: string, resources: readonly string[]): string {
  let file = readKustomization(text);
  for (;;) {
    const index = file.resources.findLastIndex((listed) =>
      resources.some((gone) => isSamePath(listed, gone)),
    );
    if (index < 0) return file.text;
    file = firstThatLists(file.resources.toSpliced(index, 1), file, waysToRemove(file, index));
  }
}

/** The entries of a file that only pcloud has written. Most are, and a long one is slow to parse as YAML. */
function plainList(text: string): string[] | undefined {
  if (!text.startsWith(emptyKustomization) || !text.endsWith('\n')) return undefined;
  const lines = text.slice(emptyKustomization.length).split('\n').slice(0, -1);
  const entries = lines.map((line) => line.slice('  - '.length));
  return entries.every((entry, index) => lines[index] === `  - ${inlineYaml(entry)}`) ? entries : undefined;
}

function* waysToAdd(file: Kustomization, resource: string): Generator<Edit[]> {
  const { text, root, pair } = file;
  const entry = root?.flow ? quoted(resource) : inlineYaml(resource);
  const value = pair?.value;
  if (isSeq(value)) yield [appendEntry(text, value, entry)];
  if (pair && isScalar(value)) {
    const { start, end } = spanOf(text, pair);
    if (value.source === '' && !root?.flow) {
      yield [insertLinesAfter(text, end, `${' '.repeat(columnOf(text, start) + 2)}- ${entry}`)];
    }
    yield [{ start: value.range[0], end: value.range[1], text: `[${paddingFor(value.source)}${entry}]` }];
  }
  yield* waysToAddKey(file, [...file.resources, resource]);
}

function* waysToAddKey({ text, root }: Kustomization, resources: string[]): Generator<Edit[]> {
  if (root?.flow) {
    yield [appendEntry(text, root, `"resources": [${NO_KEY_PADDING}${resources.map(quoted).join(', ')}]`)];
    return;
  }
  const spans = root ? entrySpans(text, root) : [];
  const start = spans[0]?.start ?? text.length;
  const margin = ' '.repeat(root ? columnOf(text, start) : 0);
  const lines = [ADDED_KEY, ...resources.map((resource) => `  - ${inlineYaml(resource)}`)]
    .map((line) => margin + line)
    .join('\n');
  // A line after a text block can change that text, so the end of the file is only the first choice.
  for (const { end } of spans.toReversed()) yield [insertLinesAfter(text, end, lines)];
  yield [insertLinesBefore(text, start, lines)];
}

function* waysToRemove(file: Kustomization, index: number): Generator<Edit[]> {
  const { text, root, pair } = file;
  const list = pair?.value;
  if (root && pair && isSeq(list)) {
    const span = spanOf(text, pair);
    const listSpan = spanOf(text, list);
    const padding = /^\[( +)\S(.*\S)?\]$/.exec(text.slice(listSpan.start, listSpan.end))?.[1];
    if (
      root.flow ? padding === NO_KEY_PADDING : text.slice(span.start, lineEnd(text, span.start)) === ADDED_KEY
    ) {
      yield root.flow ? deleteEntry(text, root, root.items.indexOf(pair)) : [deleteLines(text, span)];
    }
    const spelling = NULL_SPELLINGS.find((candidate) => paddingFor(candidate) === padding);
    if (spelling !== undefined) yield [{ ...listSpan, text: spelling }];
    const deletion = deleteEntry(text, list, index);
    yield deletion;
    const afterColon = text.indexOf(':', pair.key.range[1]) + 1;
    yield [{ start: afterColon, end: afterColon, text: ' []' }, ...deletion];
  }
  if (!pair && file.resources.length > 1) yield* waysToAddKey(file, file.resources.toSpliced(index, 1));
}

/** Reads each candidate back: no edit is trusted until it gives the right list and changes nothing else. */
function firstThatLists(resources: string[], before: Kustomization, ways: Iterable<Edit[]>): Kustomization {
  for (const edits of ways) {
    const after = tryToRead(applyEdits(before.text, edits));
    if (
      after &&
      hasContent(after) &&
      isDeepStrictEqual([after.resources, after.otherFields], [resources, before.otherFields])
    ) {
      return after;
    }
  }
  throw broken(
    'its resources cannot be changed without changing another field; write the list without anchors',
  );
}

function tryToRead(text: string): Kustomization | undefined {
  try {
    return readKustomization(text);
  } catch {
    return undefined;
  }
}

function hasContent({ pair, resources, otherFields }: Kustomization): boolean {
  return (
    isSeq(pair?.value) ||
    resources.length > 0 ||
    Object.entries(otherFields).some(
      ([key, value]) => !/^(apiVersion|kind)$/i.test(key) && value !== null && value !== '',
    )
  );
}

function isSamePath(a: string, b: string): boolean {
  return posix.join(a, '.') === posix.join(b, '.');
}
