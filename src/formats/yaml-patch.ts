import { isDeepStrictEqual } from 'node:util';
import { isMap, isScalar, isSeq, type Document, type ParsedNode, type YAMLMap, type YAMLSeq } from 'yaml';
import { isList, isPlainMap, type PlainMap } from './plain-data.ts';
import {
  columnOf,
  deleteLines,
  insertLinesAfter,
  insertLinesBefore,
  lineBreakOf,
  lineEnd,
  lineStart,
  type Edit,
  type Span,
} from './text-edits.ts';
import { blockYaml, inlineYaml, isNested, yamlAfterKey } from './yaml-emitter.ts';
import { entrySpans, spanOf } from './yaml-spans.ts';

interface Source {
  text: string;
  document: Document.Parsed;
}

/** The smallest edits that make a document's text say `value`. */
export function editsToward(text: string, document: Document.Parsed, value: unknown): Edit[] {
  const root = document.contents;
  if (!root || (isScalar(root) && root.source === '')) {
    const lines = blockYaml(value, 0);
    return [(/(^|\n)$/.test(text) ? insertLinesBefore : insertLinesAfter)(text, text.length, lines)];
  }
  const span = spanOf(text, root);
  return (
    editInside({ text, document }, root, value) ?? [
      replace(text, span, blockYaml(value, columnOf(text, span.start))),
    ]
  );
}

/** Undefined when the node has to be replaced as a whole. */
function editInside(source: Source, node: ParsedNode, value: unknown): Edit[] | undefined {
  if (isDeepStrictEqual(node.toJS(source.document), value)) return [];
  if (!isMap(node) && !isSeq(node)) return undefined;
  if (node.flow) return editFlow(source, node, value);
  if (!isNested(value)) return undefined;
  if (isMap(node)) return isPlainMap(value) ? editMap(source, node, value) : undefined;
  return isList(value) ? editList(source, node, value) : undefined;
}

function editFlow(source: Source, node: ParsedNode, value: unknown): Edit[] | undefined {
  const children = matchedChildren(node, value);
  if (children) {
    return children.flatMap(([child, wanted]) =>
      isDeepStrictEqual(child.toJS(source.document), wanted) ? [] : (editFlow(source, child, wanted) ?? []),
    );
  }
  const isEmpty = (isMap(node) || isSeq(node)) && node.items.length === 0;
  if (isEmpty && /^[ \t]*(#|$)/.test(restOfLine(source.text, node.range[1]))) return undefined;
  return [{ ...spanOf(source.text, node), text: inlineYaml(value) }];
}

/** Each child with its new value, if the collection keeps its shape. */
function matchedChildren(node: ParsedNode, value: unknown): [ParsedNode, unknown][] | undefined {
  if (isSeq(node) && isList(value) && node.items.length === value.length) {
    return node.items.map((item, index) => [item, value[index]]);
  }
  if (!isMap(node) || !isPlainMap(value) || node.items.length !== Object.keys(value).length) return undefined;
  const children = node.items.flatMap(({ key, value: child }): [ParsedNode, unknown][] =>
    child && Object.hasOwn(value, String(key)) ? [[child, value[String(key)]]] : [],
  );
  return children.length === node.items.length ? children : undefined;
}

function editMap(source: Source, map: YAMLMap.Parsed, value: PlainMap): Edit[] | undefined {
  const { text, document } = source;
  const whole = spanOf(text, map);
  const indent = columnOf(text, whole.start);
  const present = map.toJS(document) as PlainMap;
  const keepsMerge = Object.keys(present).every((key) => Object.hasOwn(value, key) || map.has(key));
  const written = new Set(map.items.map(({ key }) => String(key)));
  const edits: Edit[] = [];
  for (const pair of map.items) {
    const key = String(pair.key);
    const span = spanOf(text, pair);
    if (isScalar(pair.key) && typeof pair.key.value === 'symbol' && keepsMerge) continue;
    if (Object.hasOwn(value, key)) {
      const colon = text.indexOf(':', pair.key.range[1]);
      edits.push(
        ...((pair.value && editInside(source, pair.value, value[key])) ??
          replaceValue(text, { start: colon + 1, end: span.end }, yamlAfterKey(value[key], indent + 2))),
      );
    } else if (startsLine(text, span.start)) edits.push(deleteEntry(text, span));
    else return undefined;
  }
  const isInherited = (key: string): boolean => keepsMerge && isDeepStrictEqual(present[key], value[key]);
  const added = Object.entries(value).filter(([key]) => !written.has(key) && !isInherited(key));
  if (added.length === 0) return edits;
  return [...edits, insertLinesAfter(text, whole.end, indented(Object.fromEntries(added), indent))];
}

function editList(source: Source, list: YAMLSeq.Parsed, value: unknown[]): Edit[] | undefined {
  const { text, document } = source;
  const spans = entrySpans(text, list);
  const whole = spanOf(text, list);
  const indent = columnOf(text, spans[0]?.start ?? whole.start);
  const present = list.toJS(document) as unknown[];
  const isIn = (items: unknown[], from: number, item: unknown): boolean =>
    items.slice(from).some((other) => isDeepStrictEqual(other, item));
  const edits: Edit[] = [];
  let next = 0;
  for (const [index, node] of list.items.entries()) {
    const span = spans[index] ?? whole;
    const found = value.findIndex((item, at) => at >= next && isDeepStrictEqual(item, present[index]));
    const isDeleted = found < 0 && (next === value.length || isIn(present, index + 1, value[next]));
    if ((isDeleted || found > next) && !startsLine(text, span.start)) return undefined;
    if (isDeleted) edits.push(deleteEntry(text, span));
    else if (found < 0) {
      const item = value[next++];
      edits.push(
        ...(editInside(source, node, item) ??
          replaceValue(text, { ...span, start: span.start + 1 }, ` ${blockYaml(item, indent + 2)}`)),
      );
    } else {
      if (found > next)
        edits.push(insertLinesBefore(text, span.start, indented(value.slice(next, found), indent)));
      next = found + 1;
    }
  }
  if (next === value.length) return edits;
  return [...edits, insertLinesAfter(text, whole.end, indented(value.slice(next), indent))];
}

/** A comment after the old value stays on the first line, where it cannot become part of a text block. */
function replaceValue(text: string, span: Span, yaml: string): Edit[] {
  const end = lineEnd(text, span.end);
  const onFirstLine = /^[ \t]+#.*/.exec(restOfLine(text, span.start))?.[0];
  const comment = onFirstLine ?? text.slice(span.end, end).trimEnd();
  return [
    replace(
      text,
      { start: span.start, end },
      yaml.replace(/\n|$/, (rest) => comment + rest),
    ),
  ];
}

function deleteEntry(text: string, span: Span): Edit {
  const edit = deleteLines(text, span);
  // On the first line, leave the break to the next edit, which may claim it too.
  return edit.start === lineStart(text, span.start) ? { ...edit, end: lineEnd(text, span.end) } : edit;
}

function replace(text: string, span: Span, yaml: string): Edit {
  return { ...span, text: yaml.replaceAll('\n', lineBreakOf(text)) };
}

function indented(value: unknown, indent: number): string {
  return ' '.repeat(indent) + blockYaml(value, indent);
}

function startsLine(text: string, offset: number): boolean {
  return text.slice(lineStart(text, offset), offset).trim() === '';
}

function restOfLine(text: string, offset: number): string {
  return text.slice(offset, lineEnd(text, offset));
}
