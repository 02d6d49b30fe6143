import type { Kube } from '../kube/kube.ts';
import { kinds } from '../kube/kinds.ts';
import { PcloudError } from '../model/errors.ts';
import type { PublishedHostKey } from '../model/host-keys.ts';
import { memberRepo } from '../model/names.ts';
import type { KubeObject } from '../model/objects.ts';
import { nextCommand, teardownOf, type Teardown } from '../model/teardown.ts';
import { Keyring } from '../store/keyring.ts';
import type { MemberTarget } from './job.ts';

/** Says that a cluster is pcloud's, and how to find its keys and its repo. Written before any other change. */
export interface ClusterMarker extends PublishedHostKey {
  id: string;
  gitAddress: string;
  repo: string;
  branch: string;
  /** Names of the components that pcloud installs there, comma-separated. */
  components: string;
  /** In a member of a fleet: the ID of the first cluster, which has the git server. */
  hub?: string;
  /** Set once the recovery key has been rotated: the public half of the one in force. */
  recoveryRecipient?: string;
  /** From the start of `destroy` until the cluster is back: a `Teardown`, as JSON. */
  teardown?: string;
  /** While a `repair` is unfinished: the commit that it set out from. */
  repair?: string;
}

const metadata = { name: 'pcloud', namespace: 'kube-system' };

export async function readMarker(kube: Kube): Promise<ClusterMarker | undefined> {
  return (await kube.get<KubeObject & { data: ClusterMarker }>({ ...kinds.ConfigMap, ...metadata }))?.data;
}

export async function requireMarker(kube: Kube): Promise<ClusterMarker> {
  const marker = await readMarker(kube);
  const teardown = marker && teardownOf(marker);
  if (teardown) throw destroyedError(teardown);
  if (marker) return marker;
  throw new PcloudError(
    'not-found',
    `the cluster of the context "${kube.context}" is not a pcloud cluster`,
    'Run `pcloud bootstrap`, or choose another cluster with --context.',
  );
}

export function destroyedError(teardown: Teardown): PcloudError {
  const state = teardown.state === 'kept' ? 'has been destroyed' : 'is being destroyed';
  return new PcloudError('refused', `the cluster ${teardown.name} ${state}`, nextCommand(teardown));
}

/** An operator has one set of keys for a whole fleet. */
export function keyringOf({ id, hub }: ClusterMarker): Keyring {
  return new Keyring(hub ?? id);
}

/** Whoever runs a member can write its marker, and must not steer an operator to another cluster's repos. */
export function checkIsMember(marker: ClusterMarker, { name, id, hub }: MemberTarget): void {
  const { id: hubId, repo } = hub.marker;
  if (marker.hub === hubId && marker.repo === memberRepo(repo, name) && marker.id === (id ?? marker.id))
    return;
  throw new PcloudError(
    'refused',
    `the cluster that was reached is not the member ${name}: its ConfigMap kube-system/pcloud names another cluster's ID, repo or git server`,
    'A cluster has one name in one fleet. Check which cluster the context leads to.',
  );
}

/** Null takes a key out. */
export async function patchMarker(
  kube: Kube,
  data: { [Key in keyof ClusterMarker]?: ClusterMarker[Key] | null },
): Promise<void> {
  await kube.patch({ ...kinds.ConfigMap, ...metadata }, { data });
}

export async function writeMarker(kube: Kube, data: ClusterMarker): Promise<void> {
  await kube.apply({ ...kinds.ConfigMap, metadata, data });
}
