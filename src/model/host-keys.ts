import type { AccessRecord } from './records.ts';

/** One host key's signed word that another follows it. */
export type Handover = NonNullable<AccessRecord['hostKeyHandovers']>[number];

/** What `access.yaml` says of the git server's identity. */
export type HostKeyRecord = Pick<AccessRecord, 'hostKey' | 'retiringHostKey' | 'hostKeyHandovers'>;

/** What the cluster tells machines, which cannot read the repo before they trust its server. */
export interface PublishedHostKey {
  /** The key to pin. During a rotation the server has either this one or the one that it hands over to. */
  hostKey: string;
  /** Every handover so far, as JSON. */
  hostKeyHandovers?: string;
}

export function publishedHostKey(record: HostKeyRecord): PublishedHostKey {
  const { hostKey, retiringHostKey, hostKeyHandovers } = record;
  return {
    hostKey: retiringHostKey ?? hostKey,
    ...(hostKeyHandovers && { hostKeyHandovers: JSON.stringify(hostKeyHandovers) }),
  };
}

export function handoverFrom(
  key: string,
  { hostKeyHandovers = '[]' }: PublishedHostKey,
): Handover | undefined {
  return (JSON.parse(hostKeyHandovers) as Handover[]).find(({ from }) => from === key);
}

/** The keys that the server may show. */
export function acceptedHostKeys(published: PublishedHostKey): { hostKey: string; nextHostKey?: string } {
  return { hostKey: published.hostKey, nextHostKey: handoverFrom(published.hostKey, published)?.to };
}
