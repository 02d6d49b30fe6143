import { createPrivateKey, generateKeyPair, type KeyObject } from 'node:crypto';
import { isIP } from 'node:net';
import { promisify } from 'node:util';
import 'reflect-metadata';
import * as x509 from '@peculiar/x509';

/** Both in PEM. */
export interface KeyPair {
  cert: string;
  key: string;
}

export interface CertificateRequest {
  subject?: { CN?: string[]; O?: string[] };
  hosts?: string[];
  isCa?: boolean;
  /** As cert-manager spells them. */
  usages?: string[];
  hours?: number;
  algorithm?: string;
}

const keyUsages = {
  'digital signature': x509.KeyUsageFlags.digitalSignature,
  'key encipherment': x509.KeyUsageFlags.keyEncipherment,
  'key agreement': x509.KeyUsageFlags.keyAgreement,
  'cert sign': x509.KeyUsageFlags.keyCertSign,
  'crl sign': x509.KeyUsageFlags.cRLSign,
};
const extendedUsages = {
  'server auth': x509.ExtendedKeyUsage.serverAuth,
  'client auth': x509.ExtendedKeyUsage.clientAuth,
};

/** Makes a key and its certificate, which is self-signed if there is no issuer. */
export async function issue(request: CertificateRequest, issuer?: KeyPair): Promise<KeyPair> {
  const { privateKey, publicKey } = await (request.algorithm === 'RSA'
    ? promisify(generateKeyPair)('rsa', { modulusLength: 2048 })
    : promisify(generateKeyPair)('ec', { namedCurve: 'P-256' }));
  const spki = publicKey.export({ type: 'spki', format: 'der' });
  const authority = issuer && new x509.X509Certificate(issuer.cert);
  const subject = new x509.Name(Object.entries(request.subject ?? {}).map(([key, it]) => ({ [key]: it })));
  const certificate = await x509.X509CertificateGenerator.create({
    subject,
    issuer: authority?.subjectName ?? subject,
    notBefore: new Date(),
    notAfter: new Date(Date.now() + (request.hours ?? 24 * 365) * 3_600_000),
    publicKey: spki,
    ...(await signer(issuer ? createPrivateKey(issuer.key) : privateKey)),
    extensions: [
      ...extensionsFor(request),
      await x509.SubjectKeyIdentifierExtension.create(spki),
      ...(authority?.getExtensions(x509.SubjectKeyIdentifierExtension) ?? []).map(
        ({ keyId }) => new x509.AuthorityKeyIdentifierExtension(keyId),
      ),
    ],
  });
  const key = privateKey.export({ type: 'pkcs8', format: 'pem' }) as string;
  return { cert: `${certificate.toString('pem')}\n`, key };
}

function extensionsFor({ subject = {}, hosts = [], isCa = false, usages = [] }: CertificateRequest) {
  const flags = ['digital signature', ...usages, ...(isCa ? ['cert sign'] : [])].reduce(
    (all, usage) => all | keyUsages[usage],
    0,
  );
  const extended = usages.flatMap((usage) => extendedUsages[usage] ?? []);
  const names = hosts.map((value) => ({ type: isIP(value) ? ('ip' as const) : ('dns' as const), value }));
  const isNameless = Object.keys(subject).length === 0;
  return [
    new x509.BasicConstraintsExtension(isCa, undefined, true),
    new x509.KeyUsagesExtension(flags, true),
    ...(extended.length > 0 ? [new x509.ExtendedKeyUsageExtension(extended)] : []),
    ...(names.length > 0 ? [new x509.SubjectAlternativeNameExtension(names, isNameless)] : []),
  ];
}

async function signer(key: KeyObject) {
  const { crv } = key.export({ format: 'jwk' });
  const signingAlgorithm = { name: crv ? 'ECDSA' : 'RSASSA-PKCS1-v1_5', namedCurve: crv, hash: 'SHA-256' };
  const pkcs8 = key.export({ type: 'pkcs8', format: 'der' });
  const signingKey = await crypto.subtle.importKey('pkcs8', pkcs8, signingAlgorithm, false, ['sign']);
  return { signingAlgorithm, signingKey };
}
