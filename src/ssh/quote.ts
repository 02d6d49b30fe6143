/** A command line that any POSIX word splitter turns back into exactly these words. */
export function quoteWords(words: string[]): string {
  return words.map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(' ');
}
