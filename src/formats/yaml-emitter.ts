// The `yaml` package quotes for one reader at a time and prints some characters raw that Go takes for
// line breaks. What pcloud writes is read by several, so only what is safe in all of them stays plain.
import { definedEntries, isList, isPlainMap } from './plain-data.ts';

const WORDS = /^(?:[a-z/]|\.\.?\/|--[a-z])(?:[\w./@+=-]|:(?=[\w/])| (?=\w))*$/i;
const QUANTITY = /^\d+(?:[KMGT]i|ms|[smh])$/;
const NOT_A_STRING = /^(?:y|n|yes|no|on|off|true|false|null|e[-+]?\d+)$/i;
const UNPRINTABLE = /[\p{Cc}\p{Cs}\u2028\u2029\ufeff\ufffe\uffff]/gu;
const LONGEST_SIMPLE_KEY = 1000;

/** One line that is one value wherever YAML takes a value or a key, in flow collections too. */
export function inlineYaml(value: unknown): string {
  if (typeof value === 'string') return isPlain(value) && !value.includes(':') ? value : quoted(value);
  if (typeof value === 'number') return numberYaml(value);
  if (isList(value)) return `[${value.map(inlineYaml).join(', ')}]`;
  if (!isPlainMap(value)) return JSON.stringify(value ?? null);
  const pairs = definedEntries(value).map(([key, item]) => {
    const name = inlineYaml(key);
    return `${name.length > LONGEST_SIMPLE_KEY ? '? ' : ''}${name}: ${inlineYaml(item)}`;
  });
  return `{${pairs.join(', ')}}`;
}

/** Block style. The first line goes where the caller is; the others are indented by `indent`. */
export function blockYaml(value: unknown, indent: number): string {
  const newLine = `\n${' '.repeat(indent)}`;
  if (typeof value === 'string') return stringYaml(value, newLine);
  if (!isNested(value)) return inlineYaml(value);
  if (isList(value)) return value.map((item) => `- ${blockYaml(item, indent + 2)}`).join(newLine);
  return definedEntries(value)
    .map(([key, item]) => {
      const name = isPlain(key) ? key : quoted(key);
      const head = name.length > LONGEST_SIMPLE_KEY ? `? ${name}${newLine}` : name;
      return `${head}:${yamlAfterKey(item, indent + 2)}`;
    })
    .join(newLine);
}

/** What follows the colon of a key whose children stand at `indent`. */
export function yamlAfterKey(value: unknown, indent: number): string {
  return (isNested(value) ? `\n${' '.repeat(indent)}` : ' ') + blockYaml(value, indent);
}

export function isNested(value: unknown): value is unknown[] | Record<string, unknown> {
  return isList(value) ? value.length > 0 : isPlainMap(value) && definedEntries(value).length > 0;
}

/** As JSON, with the escapes that YAML needs on top. */
export function quoted(value: string | object): string {
  return JSON.stringify(value).replace(
    UNPRINTABLE,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

function stringYaml(text: string, newLine: string): string {
  if (isPlain(text)) return text;
  if (newLine === '\n' || !fitsLiteralBlock(text)) return quoted(text);
  const lines = text.replace(/\n$/, '').split('\n');
  return (text.endsWith('\n') ? '|' : '|-') + lines.map((line) => (line ? newLine + line : '\n')).join('');
}

function isPlain(text: string): boolean {
  return text.length < 1000 && (QUANTITY.test(text) || (WORDS.test(text) && !NOT_A_STRING.test(text)));
}

/** Leading and trailing blanks would depend on indicators, and on editors that trim lines. */
function fitsLiteralBlock(text: string): boolean {
  return (
    text.includes('\n') && !/^\s| \n| $|\n\n$/.test(text) && text.replaceAll('\n', '').search(UNPRINTABLE) < 0
  );
}

function numberYaml(value: number): string {
  if (Number.isNaN(value)) return '.nan';
  // YAML 1.1 wants a point before an exponent.
  return String(value)
    .replace('Infinity', '.inf')
    .replace(/^(-?\d+)e/, '$1.0e');
}
