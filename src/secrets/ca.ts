import { KeyObject, webcrypto } from 'node:crypto';

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const VALID_YEARS = 20;
/** A node or a phone whose clock is behind must not see a certificate from the future. */
const CLOCK_SKEW_MS = 24 * 60 * 60 * 1000;

/** A self-signed root certificate and its key, as PEM. */
export async function generateCa(commonName: string): Promise<{ certificate: string; privateKey: string }> {
  // The library does not load without this polyfill.
  await import('reflect-metadata');
  const x509 = await import('@peculiar/x509');
  const keys = await webcrypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
  const notAfter = new Date();
  notAfter.setUTCFullYear(notAfter.getUTCFullYear() + VALID_YEARS);
  const { digitalSignature, keyCertSign, cRLSign } = x509.KeyUsageFlags;
  const certificate = await x509.X509CertificateGenerator.createSelfSigned({
    // X.509 allows a common name 64 characters.
    name: new x509.Name([{ CN: [{ utf8String: [...commonName].slice(0, 64).join('') }] }]),
    notBefore: new Date(Date.now() - CLOCK_SKEW_MS),
    notAfter,
    keys,
    signingAlgorithm: ALGORITHM,
    extensions: [
      new x509.BasicConstraintsExtension(true, undefined, true),
      new x509.KeyUsagesExtension(digitalSignature | keyCertSign | cRLSign, true),
      await x509.SubjectKeyIdentifierExtension.create(keys.publicKey),
    ],
  });
  return {
    certificate: `${certificate.toString('pem')}\n`,
    privateKey: KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' }).toString(),
  };
}
