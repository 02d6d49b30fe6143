import { posix } from 'node:path';
import type { RepoFiles } from '../../model/repo-files.ts';
import { Draft, inFile } from '../draft.ts';
import { originalsFolder } from '../generated-files.ts';
import { listedIn, listIn, unlistIn } from '../resource-lists.ts';

/** The way from a repo's head back to an earlier commit. */
export interface Reversal {
  /** Of the earlier commit. */
  files: RepoFiles;
  /** Where it differs from the head. */
  paths: string[];
  /** What an earlier run of the same rollback pushed, and may not have waited for. */
  pendingPaths: string[];
  message: string;
}

const bookkeeping = ['.sops.yaml', '.pcloud/.gitattributes', '.pcloud/.sourceignore'];

/** Puts every file back as it was, but for those that `stays` names. Returns notes on secrets that it left. */
export async function restoreFiles(
  draft: Draft,
  { files, paths }: Pick<Reversal, 'files' | 'paths'>,
  stays: (path: string) => boolean,
): Promise<string[]> {
  const isKept = (path: string): boolean => bookkeeping.includes(path) || stays(path);
  const restored = paths.filter((path) => !isKept(path.replace(`${originalsFolder}/`, '')));
  const notes: string[] = [];
  for (const path of restored) {
    const bytes = await files.read(path);
    if (!bytes) await draft.remove(path);
    else if (!isOpenToRetiredKey(draft, bytes)) await draft.write(path, bytes);
    else if (await draft.exists(path)) notes.push(`${path} stays: a retired key opens its earlier version.`);
    else
      await draft.writeSecret(
        path,
        (await inFile(draft.repo.name, path, () => draft.repo.openSecret(bytes.toString()))).secret,
      );
  }
  for (const path of restored.filter((each) => /^kustomization(\.ya?ml)?$/i.test(posix.basename(each)))) {
    if (await draft.exists(path)) await relistKept(draft, files, posix.dirname(path), isKept);
  }
  return notes;
}

function isOpenToRetiredKey({ repo }: Draft, bytes: Buffer): boolean {
  const recipients = bytes.toString().match(/(?<=\brecipient"?: +"?)age1\w+/g) ?? [];
  return recipients.some((recipient) => !repo.recipients.includes(recipient));
}

/** An old list lacks the kept files that came since, and names those that went. */
async function relistKept(
  draft: Draft,
  earlier: RepoFiles,
  folder: string,
  isKept: (path: string) => boolean,
): Promise<void> {
  const pathOf = (entry: string): string => posix.join(folder, entry, '.');
  const keptOf = (entries: string[]): string[] =>
    entries.filter((entry) => !entry.startsWith('..') && isKept(pathOf(entry)));
  const holds = async (files: RepoFiles, entry: string): Promise<boolean> =>
    (await files.read(pathOf(entry))) !== undefined || (await files.filesUnder(pathOf(entry))).length > 0;
  for (const entry of keptOf(await listedIn(draft, folder))) {
    if (!(await holds(draft.repo.files, entry))) await unlistIn(draft, folder, [entry]);
  }
  // The list at the head may be the very thing that is broken.
  for (const entry of keptOf(await listedIn(new Draft(draft.repo), folder).catch(() => []))) {
    if ((await holds(draft.repo.files, entry)) && !(await holds(earlier, entry)))
      await listIn(draft, folder, [entry]);
  }
}
