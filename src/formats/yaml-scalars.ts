import { parseDocument, visit } from 'yaml';

/** The texts and numbers in a document, without its keys. It reads what it can of a broken one. */
export function scalarsIn(text: string): string[] {
  const scalars: string[] = [];
  visit(parseDocument(text), {
    Scalar(place, { value }) {
      if (place !== 'key' && (typeof value === 'string' || typeof value === 'number'))
        scalars.push(String(value));
    },
  });
  return scalars;
}
