import { readUserFile } from '../formats/user-file.ts';
import { toYaml, updateYaml } from '../formats/yaml.ts';
import { inFile, type Draft } from './draft.ts';

/** Reads a YAML file that both pcloud and the user edit. */
export async function readRecord<T>(draft: Draft, path: string, schema: object): Promise<T | undefined> {
  const bytes = await draft.read(path);
  return bytes && inFile(draft.repo.name, path, () => readUserFile(path, bytes, schema) as T);
}

/** Keeps the user's comments and order. */
export async function writeRecord(draft: Draft, path: string, value: object, comment: string): Promise<void> {
  const text = await draft.readText(path);
  await draft.write(path, text === undefined ? `# ${comment}\n${toYaml(value)}` : updateYaml(text, value));
}
