import { isDeepStrictEqual } from 'node:util';
import { diff3Merge } from 'node-diff3';
import { identityOf, mergeByKeys } from './merge-keys.ts';
import { isList } from './plain-data.ts';
import { parseYamlDocuments, toYaml, updateYaml } from './yaml.ts';

interface Versions {
  /** What pcloud generated. */
  original: string;
  /** What the user made of it. */
  edited: string;
  /** What pcloud would generate now. */
  next: string;
}

type Region = ReturnType<typeof diff3Merge<string>>[number];

const CONTEXT_LINES = 3;

/** Carries a user's edits over to the next version of a generated file. */
export function mergeEdits(versions: Versions): { merged: string } | { conflict: string } {
  if (versions.original === versions.next) return { merged: versions.edited };
  const [original, edited, next] = [
    linesOf(versions.original),
    linesOf(versions.edited),
    linesOf(versions.next),
  ];
  if (isDeepStrictEqual(original, edited)) return { merged: versions.next };

  const regions = diff3Merge(edited, original, next);
  const linesClash = regions.some((region) => region.conflict);
  const byLines = regions.flatMap((region) => region.ok ?? region.conflict?.a ?? []).join('');
  const [base, ours, theirs] = [original, edited, next].map((lines) => documentsOf(lines.join('')));
  const byKeys = base && ours && theirs && mergeByKeys(base, ours, theirs);
  // Lines can merge cleanly and still put a field under the wrong parent, so the keys have the last word.
  if (isList(byKeys)) return { merged: rewritten(documentsOf(byLines) ? byLines : edited.join(''), byKeys) };
  if (!linesClash && (!theirs || documentsOf(byLines))) return { merged: byLines };
  return {
    conflict: linesClash ? clashes(regions) : bothSides(without(edited, original), without(next, original)),
  };
}

function linesOf(text: string): string[] {
  const lines = text
    .replace(/^\ufeff/, '')
    .replace(/\r?\n$/, '')
    .split(/\r?\n/);
  return lines.map((line) => `${line}\n`);
}

function documentsOf(text: string): unknown[] | undefined {
  try {
    return parseYamlDocuments(text);
  } catch {
    return undefined;
  }
}

function rewritten(text: string, documents: unknown[]): string {
  if (isDeepStrictEqual(documentsOf(text), documents)) return text;
  const unused = text.split(/^---[ \t]*\n|^(?=--- )/m).map((part) => ({ part, values: documentsOf(part) }));
  const heading = unused[0]?.values?.length === 0 ? unused[0].part : '';
  const parts = documents.map((document) => {
    const index = unused.findIndex(
      ({ values }) => values?.length === 1 && identityOf(values[0]) === identityOf(document),
    );
    const [match] = index < 0 ? [] : unused.splice(index, 1);
    return match ? updateYaml(match.part, document).replace(/^--- /, '') : toYaml(document);
  });
  return [heading, ...parts].filter(Boolean).join('---\n');
}

function clashes(regions: Region[]): string {
  return regions
    .flatMap(({ conflict }, index) => {
      const context = regions[index - 1]?.ok?.slice(-CONTEXT_LINES) ?? [];
      return conflict ? [context.join('') + bothSides(conflict.a, conflict.b)] : [];
    })
    .join('...\n');
}

function bothSides(edited: string[], next: string[]): string {
  return `<<<<<<< your edit\n${edited.join('')}=======\n${next.join('')}>>>>>>> pcloud's new version\n`;
}

function without(lines: string[], known: string[]): string[] {
  return lines.filter((line) => !known.includes(line));
}
