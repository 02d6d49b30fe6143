import { mergeEdits } from '../formats/merge.ts';
import { PcloudError } from '../model/errors.ts';
import type { Draft } from './draft.ts';

/** Holds each generated file as pcloud wrote it. Git stores equal content once, so this costs no space. */
export const originalsFolder = '.pcloud/originals';

const header = '# Written by pcloud, which keeps your edits when it rewrites this file.\n';

/** Writes a generated file and carries over what the user changed in the last one. */
export async function generateFile(draft: Draft, path: string, body: string): Promise<void> {
  const next = header + body;
  const [present, original] = await Promise.all([draft.readText(path), draft.readText(originalOf(path))]);
  await draft.write(originalOf(path), next);
  if (present === undefined || present === original) return draft.write(path, next);
  if (original === next) return;
  const result = mergeEdits({ original: original ?? '', edited: present, next });
  if ('conflict' in result) throw conflict(draft, path, result.conflict);
  await draft.write(path, result.merged);
}

/** Paths of the generated files below a folder. */
export async function generatedFilesUnder(draft: Draft, folder: string): Promise<string[]> {
  const originals = await draft.filesUnder(originalOf(folder));
  return originals.map((path) => path.slice(originalsFolder.length + 1));
}

/** Removes a generated file that is no longer needed, unless that would lose an edit. */
export async function retireGeneratedFile(draft: Draft, path: string): Promise<void> {
  const [present, original] = await Promise.all([draft.readText(path), draft.readText(originalOf(path))]);
  if (present !== undefined && present.replaceAll('\r\n', '\n') !== original) {
    throw conflict(draft, path, 'pcloud would delete the file.');
  }
  await removeGeneratedFile(draft, path);
}

export async function removeGeneratedFile(draft: Draft, path: string): Promise<void> {
  await draft.remove(path);
  await draft.remove(originalOf(path));
}

export function originalOf(path: string): string {
  return `${originalsFolder}/${path}`;
}

function conflict(draft: Draft, path: string, detail: string): PcloudError {
  return new PcloudError(
    'merge-conflict',
    `${path} in the repo ${draft.repo.name} was edited by hand, and this change conflicts with the edit:\n${detail}`,
    `Nothing was changed. Undo the edit (${originalOf(path)} is the file without it), push, and run the command again.`,
  );
}
