import { PcloudError } from '../../model/errors.ts';
import type { GitAddress } from '../../model/git-server.ts';
import { acceptedHostKeys, type PublishedHostKey } from '../../model/host-keys.ts';
import { followsFrom } from '../../ssh/handover.ts';
import { fingerprint, knownHostsLine } from '../../ssh/keys.ts';
import type { Keyring } from '../../store/keyring.ts';

export type GitServerNotice = PublishedHostKey & { gitAddress: string };

export function gitAddressOf(notice: GitServerNotice): GitAddress {
  return { host: notice.gitAddress, port: 22, ...acceptedHostKeys(notice) };
}

/**
 * Follows a rotation on two conditions: the cluster names the new key, and the pinned key has signed for it.
 * Neither a stolen host key nor the right to write that notice is enough alone. Returns what to go by.
 */
export async function followHostKey<Notice extends GitServerNotice>(
  keyring: Keyring,
  heard: Notice,
): Promise<Notice> {
  const pinned = await keyring.read('hostKey');
  // Another cluster of the fleet may have said already that the rotation is over.
  const notice = acceptedHostKeys(heard).nextHostKey === pinned ? { ...heard, hostKey: pinned } : heard;
  if (!followsFrom(pinned, notice)) throw unvouchedHostKey(keyring, notice);
  await pinHostKey(keyring, notice);
  return notice;
}

/** Also for the checkouts of `pcloud clone`. */
export async function pinHostKey(keyring: Keyring, notice: GitServerNotice): Promise<void> {
  const holds = async (file: 'hostKey' | 'knownHosts', text: string): Promise<boolean> =>
    keyring.has(file) && (await keyring.read(file)) === text;
  const knownHosts = knownHostsLine(gitAddressOf(notice));
  if (keyring.has('knownHosts') && !(await holds('knownHosts', knownHosts)))
    await keyring.write('knownHosts', knownHosts);
  if (!(await holds('hostKey', notice.hostKey))) await keyring.write('hostKey', notice.hostKey);
}

export function unvouchedHostKey(keyring: Keyring, { hostKey }: PublishedHostKey): PcloudError {
  return new PcloudError(
    'host-key-changed',
    `the cluster names another git host key (${fingerprint(hostKey)}) than the one pinned in ${keyring.path('hostKey')}, which has not signed for it`,
    'If the cluster was restored or set up anew, have an operator read you the fingerprint from `pcloud keys list`, and give it to `pcloud connect --host-key`.',
  );
}
