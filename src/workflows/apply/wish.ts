import type { EnvironmentFile } from '../../plan/apply/environment-file.ts';
import type { SecretReference } from '../../plan/apply/file-schema.ts';

/** An environment file, and the ways to what it refers to. */
export interface Wish {
  file: EnvironmentFile;
  prune: boolean;
  /** From a path as the file has it to one that can be opened. */
  resolvePath: (path: string) => string;
  /** Gives the same text each time, so that planning again changes no secret. */
  readSecret: (reference: SecretReference) => Promise<string>;
}
