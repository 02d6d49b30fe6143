import { isMap, isPair, isSeq, type Pair, type ParsedNode, type YAMLMap, type YAMLSeq } from 'yaml';
import { contentEnd, type Span } from './text-edits.ts';

export type ParsedPair = Pair<ParsedNode, ParsedNode | null>;

/** Where a node or a pair stands in the text, without the comments and blank lines after it. */
export function spanOf(text: string, node: ParsedNode | ParsedPair): Span {
  if (isPair(node)) return { start: node.key.range[0], end: spanOf(text, node.value ?? node.key).end };
  const last = (isMap(node) || isSeq(node)) && !node.flow ? node.items.at(-1) : undefined;
  return { start: node.range[0], end: last ? spanOf(text, last).end : contentEnd(text, node.range[1]) };
}

/** The entries of a collection; those of a block list begin at their dash. Needs `keepSourceTokens`. */
export function entrySpans(text: string, collection: YAMLMap.Parsed | YAMLSeq.Parsed): Span[] {
  const token = collection.srcToken;
  const dashes =
    token?.type === 'block-seq'
      ? token.items.flatMap(({ start }) => start.filter(({ type }) => type === 'seq-item-ind'))
      : [];
  return collection.items.map((item, index) => {
    const { start, end } = spanOf(text, item);
    return { start: dashes[index]?.offset ?? start, end };
  });
}
