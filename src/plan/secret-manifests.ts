import { ageSecretName, deployKeySecretName } from '../model/flux-objects.ts';
import type { SshKeyPair } from '../model/git-server.ts';
import { acceptedHostKeys, publishedHostKey } from '../model/host-keys.ts';
import type { ObjectName, SecretManifest } from '../model/objects.ts';
import type { AccessRecord, ClusterRecord } from '../model/records.ts';
import { gitHostOf, manifestsOf } from './units.ts';

/** Where the platform repo has Flux's own two key files. */
export const fluxKeysFolder = manifestsOf('pcloud-flux');
export const ageKeyFile = 'age-key.sops.yaml';
export const deployKeyFile = 'deploy-key.sops.yaml';

export const neverPruned = { 'kustomize.toolkit.fluxcd.io/prune': 'disabled' };

/** A Secret that stays in the cluster when its file goes. */
export function keptSecret(
  name: ObjectName,
  stringData: Record<string, string>,
  type = 'Opaque',
): SecretManifest {
  return {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { ...name, annotations: neverPruned },
    type,
    stringData,
  };
}

/** The first identity is the current one; the others are retired, and still open old commits. */
export function ageSecret(namespace: string, identities: string[]): SecretManifest {
  const entries = identities.map((identity, index) => [
    index === 0 ? 'current.agekey' : `retired-${identities.length - index}.agekey`,
    identity,
  ]);
  return keptSecret(
    { name: ageSecretName, namespace },
    Object.fromEntries(entries) as Record<string, string>,
  );
}

/** The opposite of `ageSecret`. */
export function ageIdentities(stringData: Record<string, string>): string[] {
  const generation = (key: string): number => Number(/^retired-(\d+)/.exec(key)?.[1] ?? Infinity);
  return Object.entries(stringData)
    .sort(([a], [b]) => generation(b) - generation(a))
    .map(([, identity]) => identity);
}

type Records = { cluster: ClusterRecord; access: AccessRecord };

export function knownHostsOf({ cluster, access }: Records): string {
  const { hostKey, nextHostKey } = acceptedHostKeys(publishedHostKey(access));
  const keys = nextHostKey ? [hostKey, nextHostKey] : [hostKey];
  return keys.map((key) => `${gitHostOf(cluster.settings)} ${key}\n`).join('');
}

export function deployKeySecret(namespace: string, key: SshKeyPair, records: Records): SecretManifest {
  return {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: deployKeySecretName, namespace },
    type: 'Opaque',
    stringData: {
      identity: key.privateKey,
      known_hosts: knownHostsOf(records),
    },
  };
}
