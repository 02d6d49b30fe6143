import type { SshKeyPair } from './git-server.ts';

export interface AgeKey {
  identity: string;
  recipient: string;
}

/** The keys whose private halves live in the cluster, and encrypted in the platform repo. */
export interface PlatformKeys {
  host: SshKeyPair;
  deploy: SshKeyPair;
  flux: AgeKey;
  ca: { certificate: string; privateKey: string };
}
