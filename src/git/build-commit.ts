import git, { type TreeEntry } from 'isomorphic-git';
import { PcloudError } from '../model/errors.ts';
import { ownCommitter, type Author, type FileEdits } from '../model/repo-files.ts';
import type { ObjectStore } from './object-store.ts';
import { childrenOf } from './trees.ts';

export interface NewCommit {
  /** The head that the edits were planned on; undefined for the first commit. */
  base: string | undefined;
  edits: FileEdits;
  message: string;
  author: Author;
}

export interface BuiltCommit {
  id: string;
  /** The objects that `base` lacks. */
  pack: Buffer;
}

/** The edits to one entry: its new content as a file, and the edits inside it as a folder. */
interface EditNode {
  path: string;
  content?: Buffer | null;
  children: Map<string, EditNode>;
}

/** Undefined if the edits change nothing. */
export async function buildCommit(store: ObjectStore, commit: NewCommit): Promise<BuiltCommit | undefined> {
  const { base, edits, message, author } = commit;
  const written = new Set<string>();
  const oldTree = base && (await store.commit(base)).tree;
  const entries = await editFolder(store, await store.tree(oldTree), nestEdits(edits), written);
  const tree = await git.writeTree({ ...store.repo, tree: entries });
  if (tree === oldTree) return undefined;

  const now = new Date();
  const signature = {
    name: headerText(author.name),
    email: headerText(author.email),
    timestamp: Math.floor(now.getTime() / 1000),
    timezoneOffset: now.getTimezoneOffset(),
  };
  const committer = { ...signature, name: ownCommitter };
  const id = await git.writeCommit({
    ...store.repo,
    commit: { tree, parent: base ? [base] : [], author: signature, committer, message },
  });
  const { packfile } = await git.packObjects({ ...store.repo, oids: [...written.add(tree).add(id)] });
  return { id, pack: Buffer.from(packfile!) };
}

function nestEdits(edits: FileEdits): EditNode {
  const root: EditNode = { path: '', children: new Map() };
  for (const [path, content] of edits) {
    let node = root;
    for (const name of path.split('/')) {
      if (/^(\.{0,2}|\.git)$|[\0\\]/i.test(name)) {
        throw new PcloudError('invalid-input', `git cannot hold the path ${path}`, 'Rename or remove it.');
      }
      const child = node.children.get(name) ?? {
        path: node === root ? name : `${node.path}/${name}`,
        children: new Map(),
      };
      node.children.set(name, child);
      node = child;
    }
    node.content = content;
  }
  return root;
}

async function editFolder(
  store: ObjectStore,
  entries: TreeEntry[],
  edits: EditNode,
  written: Set<string>,
): Promise<TreeEntry[]> {
  const byName = new Map(entries.map((entry) => [entry.path, entry]));
  for (const [name, edit] of edits.children) {
    const old = byName.get(name);
    const inside = await editFolder(store, await childrenOf(store, old), edit, written);
    const file = await editFile(store, name, old?.type === 'tree' ? undefined : old, edit.content);
    if (file && inside.length > 0) {
      throw new PcloudError(
        'merge-conflict',
        `${edit.path} would be both a file and a folder`,
        'Move what the repo has at that path out of the way, then run the command again.',
      );
    }
    const entry: TreeEntry | undefined =
      inside.length > 0
        ? {
            path: name,
            type: 'tree',
            mode: '040000',
            oid: await git.writeTree({ ...store.repo, tree: inside }),
          }
        : file;
    if (entry) byName.set(name, entry);
    else byName.delete(name);
    if (entry && entry.oid !== old?.oid) written.add(entry.oid);
  }
  return [...byName.values()];
}

async function editFile(
  store: ObjectStore,
  name: string,
  old: TreeEntry | undefined,
  content: Buffer | null | undefined,
): Promise<TreeEntry | undefined> {
  if (content === undefined) return old;
  if (content === null) return undefined;
  const oid = await git.writeBlob({ ...store.repo, blob: content });
  if (oid === old?.oid) return old;
  // New content for a symbolic link is a file, not a new target.
  return { path: name, type: 'blob', mode: old?.mode === '100755' ? old.mode : '100644', oid };
}

/** Drops what would end the field early, as git does. */
function headerText(text: string): string {
  return text.replace(/[<>\r\n\0]/g, '').trim();
}
