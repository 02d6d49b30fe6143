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

/** The identities in the text of an age key file, whose other lines are comments. */
export function ageIdentitiesIn(text: string): string[] {
  return text
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line.startsWith('AGE-SECRET-KEY-'));
}

/** What `keys rotate --all` replaces. */
export const keyKinds = ['admin', 'recovery', 'age', 'deploy', 'host'] as const;

/** `secrets` are those that pcloud generates for apps. */
export type RotatedKind = (typeof keyKinds)[number] | 'secrets';
