import type { AccessRecord } from '../../model/records.ts';

/** Which keys of a cluster a removed operator could still know. */
export interface Exposure {
  ageKeys: boolean;
  deployKeys: boolean;
  hostKey: boolean;
  recoveryKey: boolean;
}

/** `history` is every state of `access.yaml`, newest first. */
export function exposureTo(operator: string, history: AccessRecord[], fluxUser: string): Exposure {
  const present = history[0]!;
  const theirs = history.find(({ operators }) => operators.some(({ name }) => name === operator));
  if (!theirs) return { ageKeys: false, deployKeys: false, hostKey: false, recoveryKey: false };
  // Flux's age key opens every later commit, up to the one that replaces it.
  const readable = history.find(({ fluxRecipient }) => fluxRecipient === theirs.fluxRecipient)!;
  const deployKeyIn = ({ users }: AccessRecord): string | undefined =>
    users.find(({ name }) => name === fluxUser)?.sshKey;
  return {
    ageKeys: present.fluxRecipient === theirs.fluxRecipient,
    deployKeys: deployKeyIn(present) === deployKeyIn(readable),
    hostKey: present.hostKey === readable.hostKey,
    recoveryKey: present.recoveryRecipient === theirs.recoveryRecipient,
  };
}
