import type { SecretManifest } from '../../model/objects.ts';
import type { Settings } from '../../model/settings.ts';
import { unlistIn } from '../resource-lists.ts';
import { dnsTokenOf, dnsTokens, type DnsToken } from './certificates.ts';
import { certManager } from './components.ts';
import type { Platform } from './state.ts';

const folder = 'infrastructure/issuer/manifests';

export function dnsTokenPath(token: DnsToken): string {
  return `${folder}/${fileOf(token)}`;
}

/** For the issuer's unit, by file name. */
export function dnsTokenSecrets(
  settings: Settings,
  text: string | undefined,
): Record<string, SecretManifest> {
  const token = dnsTokenOf(settings);
  if (!token || text === undefined) return {};
  const metadata = { name: token.secret, namespace: certManager.namespace };
  const stringData = { [token.key]: text };
  return { [fileOf(token)]: { apiVersion: 'v1', kind: 'Secret', metadata, type: 'Opaque', stringData } };
}

/** A token can change the whole domain, so one that is not in use leaves the cluster. */
export async function removeUnusedDnsTokens({ draft, cluster }: Platform): Promise<void> {
  for (const token of Object.values(dnsTokens).filter((each) => each !== dnsTokenOf(cluster.settings))) {
    await draft.remove(dnsTokenPath(token));
    await unlistIn(draft, folder, [fileOf(token)]);
  }
}

function fileOf({ secret }: DnsToken): string {
  return `${secret}.sops.yaml`;
}
