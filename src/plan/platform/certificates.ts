import type { CertificateMode, Settings } from '../../model/settings.ts';

/** Where cert-manager looks for the token of a DNS provider. */
export interface DnsToken {
  provider: string;
  /** What the user must make there. */
  description: string;
  secret: string;
  key: string;
}

export const dnsTokens: Partial<Record<CertificateMode, DnsToken>> = {
  'letsencrypt-gandi': {
    provider: 'Gandi',
    description: "a personal access token that may manage the domain's technical configuration",
    // The webhook's role lets it read a Secret of this name and no other.
    secret: 'gandi-credentials',
    key: 'pat',
  },
  'letsencrypt-cloudflare': {
    provider: 'Cloudflare',
    description: 'an API token with the rights Zone/DNS/Edit and Zone/Zone/Read',
    secret: 'cloudflare-credentials',
    key: 'api-token',
  },
};

export function certificateMode({ certificates }: Settings): CertificateMode {
  return certificates?.mode ?? 'private-ca';
}

export function dnsTokenOf(settings: Settings): DnsToken | undefined {
  return dnsTokens[certificateMode(settings)];
}

export function usesPrivateCa(settings: Settings): boolean {
  return settings.existing?.issuer === undefined && certificateMode(settings) === 'private-ca';
}

/** cert-manager issues again when an issuer's name changes, but not when its spec does. So each mode has its own. */
export function issuerOf(settings: Settings): string {
  if (usesPrivateCa(settings)) return 'pcloud';
  const suffix = settings.certificates?.staging ? '-staging' : '';
  return settings.existing?.issuer ?? certificateMode(settings) + suffix;
}

/** What the template of the Let's Encrypt issuer needs, if there is one. */
export function issuerData(settings: Settings): object | undefined {
  const mode = certificateMode(settings);
  if (mode === 'private-ca') return undefined;
  const { email, staging } = settings.certificates ?? {};
  return {
    name: issuerOf(settings),
    mode,
    email,
    server: `https://acme${staging ? '-staging' : ''}-v02.api.letsencrypt.org/directory`,
    accountSecret: `letsencrypt${staging ? '-staging' : ''}-account`,
    token: dnsTokenOf(settings),
    ingressClass: settings.existing?.ingressClass ?? 'traefik',
  };
}
