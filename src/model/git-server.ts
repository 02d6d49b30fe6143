export type RepoAccess = 'read-only' | 'read-write';

/** A state that the git server must be in. Applying one twice is the same as applying it once. */
export type ServerEffect =
  | { type: 'private-repo'; repo: string }
  /** The user exists and holds exactly these keys. */
  | { type: 'user'; user: string; publicKeys: string[] }
  | { type: 'grant'; repo: string; user: string; access: RepoAccess }
  | { type: 'no-grant'; repo: string; user: string }
  /** Nobody but these users holds a grant. */
  | { type: 'only-grants'; repo: string; users: string[] }
  | { type: 'no-user'; user: string }
  | { type: 'no-repo'; repo: string };

export interface GitAddress {
  host: string;
  port: number;
  /** The pinned key, as `TYPE BASE64`. */
  hostKey: string;
  /** Accepted too, while the server changes its key. */
  nextHostKey?: string;
}

/** Both halves in OpenSSH's text formats. */
export interface SshKeyPair {
  privateKey: string;
  publicKey: string;
}
