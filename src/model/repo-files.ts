/** One commit of a repo, read on demand. Paths use `/` and have no leading `./`; the root is `''`. */
export interface RepoFiles {
  /** Undefined while the branch has no commit. */
  readonly head: string | undefined;
  read(path: string): Promise<Buffer | undefined>;
  /** Sorted names of the folders directly in `folder`. */
  folders(folder: string): Promise<string[]>;
  /**
   * What `summarise` gives for each folder directly in `folder`, by name. Answers are kept between commands, so
   * there is one such function for a folder, it reads nothing but its subfolder, and it gives JSON with no secret.
   */
  summaries<T>(folder: string, summarise: (name: string) => Promise<T | undefined>): Promise<Map<string, T>>;
  /** Sorted full paths of every file at any depth below `folder`. */
  filesUnder(folder: string): Promise<string[]>;
  /** The newest content that `path` has had in this commit or an ancestor, even if it was deleted since. */
  readLastKnown(path: string): Promise<Buffer | undefined>;
}

/** New content by path; null deletes the file. */
export type FileEdits = ReadonlyMap<string, Buffer | null>;

export interface Author {
  name: string;
  email: string;
}

/** The committer of every commit that pcloud makes. The author is whoever ran it. */
export const ownCommitter = 'pcloud';

export interface CommitInfo {
  id: string;
  parents: string[];
  author: Author;
  byPcloud: boolean;
  time: Date;
  message: string;
}
