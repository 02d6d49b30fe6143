import { Draft } from '../../../src/plan/draft.ts';

/** A draft over files in memory, whose "encrypted" secrets are JSON. */
export function draftOver(files: Record<string, string> = {}, recipients = ['reader']): Draft {
  return new Draft({
    name: 'repo',
    recipients,
    openSecret: async (text) => JSON.parse(text),
    files: {
      head: 'head',
      read: async (path) => (path in files ? Buffer.from(files[path]) : undefined),
      summaries: async (folder, summarise) => {
        const inside = Object.keys(files).filter((path) => path.startsWith(`${folder}/`));
        const names = inside.map((path) => path.split('/')[1]);
        const answers = await Promise.all(names.map(async (name) => [name, await summarise(name)]));
        return new Map(answers.filter(([, answer]) => answer));
      },
      filesUnder: async (folder) => Object.keys(files).filter((path) => path.startsWith(`${folder}/`)),
    },
  });
}

/** The files after a commit of what `change` writes. */
export async function after(files: Record<string, string>, change: (draft: Draft) => Promise<unknown>) {
  const draft = draftOver(files);
  await change(draft);
  const result = { ...files };
  for (const [path, file] of draft.commit('')[0]?.files ?? []) {
    if (file === null) delete result[path];
    else result[path] = 'content' in file ? file.content.toString() : JSON.stringify(file);
  }
  return result;
}
