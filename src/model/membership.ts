import type { EnvironmentContext } from './environment-context.ts';
import type { PublishedHostKey } from './host-keys.ts';

/** Holds the accounts of colleagues. No environment can run a pod there, so none can get their tokens. */
export const accessNamespace = 'pcloud-access';

/** The ConfigMap, in an environment's namespace, from which a colleague's pcloud finds its way. */
export const cardName = 'pcloud-access';

/** What that ConfigMap holds. It stands in for the platform repo, which a colleague cannot read. */
export interface AccessCard extends PublishedHostKey {
  format: number;
  id: string;
  gitAddress: string;
  /** The platform repo's name. */
  repo: string;
  branch: string;
  context: EnvironmentContext;
  /** The public SSH keys that may write. */
  sshKeys: string[];
}
