import ipaddr from 'ipaddr.js';
import { parse } from 'tldts';
import { PcloudError } from '../../model/errors.ts';
import type { Settings } from '../../model/settings.ts';
import { certificateMode } from './certificates.ts';

const documentationDomains = ['example.com', 'example.net', 'example.org'];
const addressDomains = ['nip.io', 'sslip.io'];

/** Refuses settings under which Let's Encrypt would never issue. */
export function checkCertificates(settings: Settings): void {
  const mode = certificateMode(settings);
  if (mode === 'private-ca') return;
  const { existing, ingressIp, certificates: { email, portForward } = {} } = settings;
  if (existing?.issuer) {
    throw cannotWork(
      settings,
      `the cluster uses its own issuer ${existing.issuer}`,
      'Set that issuer up for it instead.',
    );
  }
  checkCertifiable(settings, settings.domain);
  if (!email) throw cannotWork(settings, 'the account needs a contact address', 'Set certificates.email.');
  if (!registeredDomain(email.slice(email.indexOf('@') + 1))) {
    throw cannotWork(
      settings,
      `Let's Encrypt does not accept the address ${email}`,
      'Set certificates.email to one that gets mail.',
    );
  }
  if (mode === 'letsencrypt-http' && !portForward && ipaddr.parse(ingressIp).range() !== 'unicast') {
    throw cannotWork(
      settings,
      `Let's Encrypt cannot reach the private address ${ingressIp}`,
      'Use letsencrypt-gandi or letsencrypt-cloudflare, which work at any address. If public DNS and a forward ' +
        'of port 80 do lead to the ingress, set certificates.portForward to true.',
    );
  }
}

/** Refuses a domain whose hosts the cluster's issuer cannot sign for. */
export function checkCertifiable(settings: Settings, domain: string): void {
  const mode = certificateMode(settings);
  if (mode === 'private-ca') return;
  const zone = registeredDomain(domain);
  const hint = 'Use a domain that you have registered, or the private CA.';
  if (!zone)
    throw cannotWork(settings, `${domain} is not a domain that anyone can own on the internet`, hint);
  if (addressDomains.includes(zone)) {
    const cause = `the DNS of ${zone} is not yours, and all of its users share one quota of certificates`;
    throw cannotWork(settings, cause, hint);
  }
  if (mode === 'letsencrypt-gandi' && zone.split('.').length > 2) {
    const cause = `the Gandi webhook takes a name's last two labels for its zone, so it cannot find ${zone}`;
    throw cannotWork(settings, cause, 'Use another domain, or another mode.');
  }
}

function registeredDomain(name: string): string | undefined {
  const { domain, isIcann, publicSuffix } = parse(name);
  const isReserved =
    /(^|\.)(arpa|onion)$/.test(publicSuffix ?? '') || documentationDomains.includes(domain ?? '');
  return isIcann && domain && !isReserved ? domain : undefined;
}

function cannotWork(settings: Settings, cause: string, hint: string): PcloudError {
  return new PcloudError('refused', `${certificateMode(settings)} cannot work: ${cause}`, hint);
}
