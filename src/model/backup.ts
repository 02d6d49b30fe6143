/** The version of the backup file's layout. A newer one is refused. */
export const backupFormat = 1;

export const manifestName = 'backup.json';

export function bundleName(repo: string): string {
  return `repos/${repo}.bundle`;
}

export interface BackedUpRepo {
  name: string;
  /** Object IDs by full ref name. */
  refs: Record<string, string>;
  defaultRef?: string;
  /** Of the bundle. A repo with no refs has none. */
  sha256?: string;
  collaborators: string[];
}

export interface BackedUpUser {
  name: string;
  admin: boolean;
  publicKeys: string[];
}

/** A claim that held data. */
export interface BackedUpClaim {
  namespace: string;
  name: string;
  volume?: string;
  size: string;
  accessModes?: string[];
  volumeMode?: string;
  storageClass?: string;
}

/** The private keys of whoever made the backup. */
export interface OperatorKeys {
  /** Newest first. */
  age: string[];
  /** Left out when the key is the operator's own, rather than one that pcloud made. */
  ssh?: string;
}

/** `backup.json`. Every other key is in the platform repo, encrypted to the recovery key. */
export interface BackupManifest {
  format: number;
  made: string;
  cluster: { id: string; name: string; repo: string; branch: string };
  repos: BackedUpRepo[];
  users: BackedUpUser[];
  claims: BackedUpClaim[];
  /** `OperatorKeys` as JSON, in an armored age file that no other operator can open. */
  operatorKeys?: string;
}

export function claimKey({ namespace, name }: { namespace?: string; name: string }): string {
  return `${namespace}/${name}`;
}
