export interface Span {
  start: number;
  end: number;
}

export interface Edit extends Span {
  text: string;
}

/** The edits must not overlap; those at one place apply in the order given. */
export function applyEdits(text: string, edits: Edit[]): string {
  return edits
    .toSorted((a, b) => a.start - b.start)
    .reduceRight((result, edit) => result.slice(0, edit.start) + edit.text + result.slice(edit.end), text);
}

export function lineBreakOf(text: string): string {
  return /\r\n?|\n/.exec(text)?.[0] ?? '\n';
}

export function lineStart(text: string, offset: number): number {
  const first = text.startsWith('\ufeff') ? 1 : 0;
  while (offset > first && !'\r\n'.includes(text.charAt(offset - 1))) offset--;
  return offset;
}

export function lineEnd(text: string, offset: number): number {
  while (offset < text.length && !'\r\n'.includes(text.charAt(offset))) offset++;
  return offset;
}

export function columnOf(text: string, offset: number): number {
  return offset - lineStart(text, offset);
}

export function lineNumberOf(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}

/** Where the last thing before `offset` ends, blanks and line breaks aside. */
export function contentEnd(text: string, offset: number): number {
  while (offset > 0 && ' \t\r\n'.includes(text.charAt(offset - 1))) offset--;
  return offset;
}

/** The line break goes first, so a file without a final one stays so, and `deleteLines` undoes it. */
export function insertLinesAfter(text: string, offset: number, lines: string): Edit {
  const at = lineEnd(text, offset);
  return { start: at, end: at, text: `\n${lines}`.replaceAll('\n', lineBreakOf(text)) };
}

export function insertLinesBefore(text: string, offset: number, lines: string): Edit {
  const at = lineStart(text, offset);
  return { start: at, end: at, text: `${lines}\n`.replaceAll('\n', lineBreakOf(text)) };
}

export function deleteLines(text: string, span: Span): Edit {
  const start = lineStart(text, span.start);
  const end = lineEnd(text, span.end);
  const before = /(\r\n?|\n)$/.exec(text.slice(Math.max(0, start - 2), start))?.[0];
  if (before) return { start: start - before.length, end, text: '' };
  return { start, end: end + (text.startsWith('\r\n', end) ? 2 : 1), text: '' };
}
