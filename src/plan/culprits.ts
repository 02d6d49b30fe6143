import { posix } from 'node:path';
import type { CommitInfo } from '../model/repo-files.ts';
import { originalsFolder } from './generated-files.ts';

/** What one commit did to one file. A text is empty where the file is absent. */
export interface FileChange {
  commit: CommitInfo;
  path: string;
  before: string;
  after: string;
}

/** Flux builds in a scratch copy of the repo, and its messages name paths in there. */
const scratchPath = /\/tmp\/kustomization-\d+\/?([^\s':]*)/g;
const relativePath = /(?:from '|File: )([^\s':]+)/g;
/** The two ways in which Flux writes an object: `Kind/namespace/name` and `Kind.version.group/name`. */
const objectNames = [
  /\b([A-Z]\w+)\/(?:[\w.-]+\/)?([\w.:-]+) dry-run/g,
  /\b([A-Z]\w+)\.v\d\w*\.[^\s/]+\/([\w-]+)/g,
];

export function withRepoPaths(complaint: string): string {
  return complaint.replace(scratchPath, (_, path: string) => path || '.');
}

/**
 * Of the changes that Flux has not applied, those that best explain its complaint about the unit in `folder`.
 * pcloud's own count only if nobody else's can.
 */
export function culpritsOf(complaint: string, folder: string, unapplied: FileChange[]): FileChange[] {
  const absolute = captures(complaint, scratchPath).map(([path]) => posix.normalize(path!));
  const named = [
    ...absolute,
    ...captures(complaint, relativePath).flatMap(([name]) =>
      [folder, ...absolute].map((base) => posix.join(base, name!)),
    ),
  ];
  const objects = objectNames.flatMap((pattern) => captures(complaint, pattern));
  const isNamed = ({ path }: FileChange): boolean => named.includes(path);
  const holdsObject = ({ after }: FileChange): boolean =>
    objects.some((words) => words.every((word) => wordsOf(after).includes(word)));
  const listsNamed = ({ path, before, after }: FileChange): boolean =>
    named.some((target) => {
      const entry = posix.relative(posix.dirname(path), target);
      return wordsOf(after).includes(entry) && !wordsOf(before).includes(entry);
    });
  const inFolders = [...absolute.toSorted((a, b) => b.length - a.length), folder].map(
    (base) =>
      ({ path }: FileChange): boolean =>
        isWithin(base, path),
  );

  const changes = unapplied.filter(({ path }) => !isWithin(originalsFolder, path));
  const byHand = changes.filter(({ commit }) => !commit.byPcloud);
  const clues = [isNamed, holdsObject, listsNamed];
  const searches = [
    ...[...clues, ...inFolders].map((fits) => byHand.filter(fits)),
    ...clues.map((fits) => changes.filter(fits)),
  ];
  return searches.find((found) => found.length > 0) ?? [];
}

export function isWithin(folder: string, path: string): boolean {
  return posix.relative(folder, path).split('/')[0] !== '..';
}

function captures(text: string, pattern: RegExp): string[][] {
  return [...text.matchAll(pattern)].map((match) => match.slice(1));
}

function wordsOf(text: string): string[] {
  return text.split(/[\s"',[\]{}]+/).map((word) => word.replace(/^\.\/|\/$/g, ''));
}
