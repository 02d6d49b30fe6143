import type { Settings } from '../../model/settings.ts';
import { issuerOf, usesPrivateCa } from './certificates.ts';

/** What a change of settings leaves for the user to do, or to know. */
export function adviceOn(before: Settings, after: Settings): string[] {
  const { domain, ingressIp, volumeDefaultReplicaCount: copies } = after;
  const hasMoved = before.domain !== domain || before.ingressIp !== ingressIp;
  const hasNewIssuer = issuerOf(before) !== issuerOf(after);
  const lines = [
    hasMoved && !domain.endsWith('.nip.io') && `In your DNS, point *.${domain} at ${ingressIp}.`,
    before.volumeDefaultReplicaCount !== copies &&
      `Only new volumes get ${copies} ${copies === 1 ? 'copy' : 'copies'}. The others keep their number until you change it in Longhorn.`,
    hasNewIssuer && usesPrivateCa(after) && 'Devices must trust the certificate that `pcloud ca` prints.',
    hasNewIssuer &&
      issuerOf(after).endsWith('-staging') &&
      'No device trusts staging certificates. Once they are issued, run `pcloud config set certificates.staging=false`.',
  ];
  return lines.filter((line) => line !== false);
}
