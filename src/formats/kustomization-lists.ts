// Adds or deletes one entry of a YAML collection. Each deletion is the exact inverse of the addition.
import type { YAMLMap, YAMLSeq } from 'yaml';
import { columnOf, deleteLines, insertLinesAfter, lineBreakOf, lineStart, type Edit } from './text-edits.ts';
import { entrySpans } from './yaml-spans.ts';

type Collection = YAMLMap.Parsed | YAMLSeq.Parsed;

export function appendEntry(text: string, collection: Collection, entry: string): Edit {
  const last = entrySpans(text, collection).at(-1);
  if (!last) return { start: collection.range[0] + 1, end: collection.range[0] + 1, text: entry };
  if (!collection.flow)
    return insertLinesAfter(text, last.end, `${' '.repeat(columnOf(text, last.start))}- ${entry}`);
  const margin = text.slice(lineStart(text, last.start), last.start);
  const gap = margin.trim() === '' ? lineBreakOf(text) + margin : ' ';
  return { start: last.end, end: last.end, text: `,${gap}${entry}` };
}

export function deleteEntry(text: string, collection: Collection, index: number): Edit[] {
  const spans = entrySpans(text, collection);
  const [previous, span, next] = [spans[index - 1], spans[index], spans[index + 1]];
  if (!span) return [];
  if (!collection.flow) return [deleteLines(text, span)];
  const hasComment = (start: number, end: number): boolean => text.slice(start, end).includes('#');
  if (previous && !hasComment(previous.end, span.start))
    return [{ start: previous.end, end: span.end, text: '' }];
  if (next && !hasComment(span.end, next.start)) return [{ start: span.start, end: next.start, text: '' }];
  const entry = { ...span, text: '' };
  const gap = /^(\s|#.*[\r\n])*,/.exec(text.slice(span.end))?.[0];
  return gap ? [entry, { start: span.end + gap.length - 1, end: span.end + gap.length, text: '' }] : [entry];
}
