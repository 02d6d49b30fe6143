// The way to a cluster's git server. It loads nothing that reads a repo, since `status` needs no more than this.
import type { Kube } from '../kube/kube.ts';
import type { EnvironmentContext } from '../model/environment-context.ts';
import { SshConnection } from '../ssh/connection.ts';
import type { Identity } from '../ssh/identity.ts';
import { Keyring } from '../store/keyring.ts';
import { keyringOf, type ClusterMarker } from './cluster-marker.ts';
import type { FoundCluster } from './find-cluster.ts';
import type { Job } from './job.ts';
import { followHostKey, gitAddressOf } from './keys/pinned-host-key.ts';
import { openSshKey, operatorKeyPath } from './operator.ts';

export interface GitLogin {
  /** With the host keys that this machine trusts. */
  marker: ClusterMarker;
  identity: Identity;
  /** Set for a colleague, who holds this one environment and cannot read the platform repo. */
  colleague?: { context: EnvironmentContext; keyPath: string };
}

export async function gitLoginAt(job: Job, { marker, card }: FoundCluster): Promise<GitLogin> {
  if (card) {
    const [{ pinOnFirstUse }, { openOwnKey }] = await Promise.all([
      import('./access/colleague.ts'),
      import('./access/own-key.ts'),
    ]);
    const keyring = new Keyring(card.id);
    await pinOnFirstUse(keyring, card.hostKey);
    const trusted = await followHostKey(keyring, marker);
    const { identity, keyPath } = await openOwnKey(job, keyring, card.sshKeys);
    return { marker: trusted, identity, colleague: { context: card.context, keyPath } };
  }
  if (job.member) return { marker, identity: job.member.hub.connection.identity };
  const keyring = keyringOf(marker);
  const trusted = await followHostKey(keyring, marker);
  return { marker: trusted, identity: await openSshKey(job, { privateKeyPath: operatorKeyPath(keyring) }) };
}

/** It ends with the job. A member shares that of its fleet's first cluster. */
export function gitConnection(job: Job, { dial }: Kube, { marker, identity }: GitLogin): SshConnection {
  if (job.member) return job.member.hub.connection;
  const connection = new SshConnection({ address: gitAddressOf(marker), identity, signal: job.signal, dial });
  job.defer(() => connection.close());
  return connection;
}
