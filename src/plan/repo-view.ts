import type { SecretManifest } from '../model/objects.ts';
import type { RepoFiles } from '../model/repo-files.ts';

/** What a planner knows of a repo: its present files and the way into its secrets. */
export interface RepoView {
  name: string;
  files: RepoFiles;
  /** Whom new secrets are encrypted to. */
  recipients: string[];
  openSecret(text: string): Promise<{ secret: SecretManifest; recipients: string[] }>;
}
