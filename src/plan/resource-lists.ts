import { posix } from 'node:path';
import {
  addResources,
  emptyKustomization,
  listResources,
  removeResources,
} from '../formats/kustomization.ts';
import { inFile, type Draft } from './draft.ts';

const fileNames = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'] as const;

/** Adds entries to a folder's kustomization, which is made if there is none. */
export async function listIn(draft: Draft, folder: string, resources: string[]): Promise<void> {
  const { path, text = emptyKustomization } = await find(draft, folder);
  await draft.write(path, await inFile(draft.repo.name, path, () => addResources(text, resources)));
}

export async function unlistIn(draft: Draft, folder: string, resources: string[]): Promise<void> {
  const { path, text } = await find(draft, folder);
  if (text === undefined) return;
  await draft.write(path, await inFile(draft.repo.name, path, () => removeResources(text, resources)));
}

export async function listedIn(draft: Draft, folder: string): Promise<string[]> {
  const { path, text } = await find(draft, folder);
  return text === undefined ? [] : inFile(draft.repo.name, path, () => listResources(text));
}

/** Deletes a folder's kustomization if it holds nothing of the user's. */
export async function dropIfEmpty(draft: Draft, folder: string): Promise<void> {
  const { path, text } = await find(draft, folder);
  if (text === emptyKustomization) await draft.remove(path);
}

async function find(draft: Draft, folder: string): Promise<{ path: string; text?: string }> {
  for (const name of fileNames) {
    const path = posix.join(folder, name);
    const text = await draft.readText(path);
    if (text !== undefined) return { path, text };
  }
  return { path: posix.join(folder, fileNames[0]) };
}
