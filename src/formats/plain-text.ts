import { stripVTControlCharacters } from 'node:util';

/** Control characters other than the line feed, and the marks that turn the direction of text. */
const unprintable = /(?!\n)[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

/** Text of others, with nothing left that a terminal would act on. */
export function plainText(text: string): string {
  return stripVTControlCharacters(text).replaceAll('\t', ' ').replace(unprintable, '');
}

/** `text` as plain text, without any of `secrets` as they are or as programs commonly encode them. */
export function masked(text: string, secrets: string[]): string {
  const forms = secrets.flatMap((secret) => [
    plainText(secret),
    encodeURIComponent(secret),
    JSON.stringify(secret).slice(1, -1),
    Buffer.from(secret).toString('base64'),
  ]);
  const plain = plainText(text);
  // Marked first and replaced afterwards, since two secrets may overlap.
  const hidden = new Uint8Array(plain.length);
  for (const form of new Set(forms.filter(Boolean))) {
    for (let at = plain.indexOf(form); at >= 0; at = plain.indexOf(form, at + 1))
      hidden.fill(1, at, at + form.length);
  }
  return plain.replace(/./gs, (unit, at: number) => (!hidden[at] ? unit : hidden[at - 1] ? '' : '(hidden)'));
}
