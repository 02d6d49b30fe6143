import { isAlias, isMap, isScalar, isSeq, type ParsedNode, type Scalar, type YAMLMap } from 'yaml';
import {
  invalidAt,
  MAX_ALIASES,
  requireUsableKey,
  MAX_VALUES,
  type Input,
  type InputEntry,
} from './user-input.ts';
import { QUOTE_IT, tooMany, type UserDocument } from './user-syntax.ts';

/** Resolves aliases and merge keys, and keeps each scalar's text as it was typed. */
export function inputOf({ document, text, placeOf }: UserDocument): Input | undefined {
  const anchors = new Map<string, { input: Input; size: number }>();
  let aliases = 0;
  let values = 0;

  function read(node: ParsedNode): Input {
    const place = placeOf(node.range[0]);
    const before = values++;
    const input = isAlias(node) ? resolve(node.source, place) : readOwn(node, place);
    if (values > MAX_VALUES) throw tooMany(place);
    if (node.anchor) anchors.set(node.anchor, { input, size: values - before });
    return input;
  }

  function resolve(name: string, place: string): Input {
    const anchor = anchors.get(name);
    if (!anchor) throw invalidAt(place, 'a value starts with "*" but names no earlier anchor', QUOTE_IT);
    if (++aliases > MAX_ALIASES) {
      throw invalidAt(place, `the file has more than ${MAX_ALIASES} aliases`, 'Write the values out.');
    }
    values += anchor.size;
    return anchor.input;
  }

  function readOwn(node: ParsedNode, place: string): Input {
    if (isMap(node)) return { kind: 'map', place, entries: readEntries(node) };
    if (isSeq(node)) return { kind: 'list', place, items: node.items.map(read) };
    const { source, value, anchor, tag, type, range } = node as Scalar.Parsed;
    if (
      source === '' &&
      type === 'PLAIN' &&
      (anchor || tag || /^[ \t]*#[^\s#]+\n/.test(`${text.slice(range[1], range[2])}\n`))
    ) {
      throw invalidAt(place, 'a value starts with "#", "&" or "!", so YAML reads it as empty', QUOTE_IT);
    }
    return { kind: 'scalar', place, text: source, guess: value };
  }

  function readEntries(map: YAMLMap.Parsed): InputEntry[] {
    const written: InputEntry[] = [];
    const inherited = new Map<string, InputEntry>();
    for (const pair of map.items) {
      const place = placeOf((pair.key.range as number[] | undefined)?.[0] ?? map.range[0]);
      if (!isScalar(pair.key)) throw invalidAt(place, 'a key is not plain text', QUOTE_IT);
      const key = pair.key.source;
      requireUsableKey(key, place);
      if (/^[^\S ]/.test(key))
        throw invalidAt(place, 'a no-break space is used to indent', 'Indent with spaces.');
      const value: Input = pair.value ? read(pair.value) : { kind: 'scalar', place, text: '', guess: null };
      if (key !== '<<' || pair.key.type !== 'PLAIN') written.push({ key, place, value });
      else for (const entry of mergedEntries(value).toReversed()) inherited.set(entry.key, entry);
    }
    for (const { key } of written) inherited.delete(key);
    return [...inherited.values(), ...written];
  }

  return document?.contents ? read(document.contents) : undefined;
}

function mergedEntries(input: Input): InputEntry[] {
  if (input.kind === 'scalar')
    throw invalidAt(input.place, '"<<" merges only maps', 'Give it an alias of a map.');
  return input.kind === 'map' ? input.entries : input.items.flatMap(mergedEntries);
}
