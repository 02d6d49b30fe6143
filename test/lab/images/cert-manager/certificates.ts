import { X509Certificate } from 'node:crypto';
import parseDuration from 'parse-duration';
import { type CertificateRequest, issue } from '../../cluster/certificates.ts';
import { base64 } from '../../cluster/credentials.ts';
import { hasCondition, ownerReference, timestamp } from '../../kube/kinds.ts';
import type { Launch } from '../image.ts';
import { setReady } from './ready.ts';

// Stands for the CertificateRequest that the real controller compares with.
const issuedFor = 'lab.test/issued-for';

const read = (secret: any, key: string) => Buffer.from(secret.data[key] ?? '', 'base64').toString();

export async function syncCertificate(launch: Launch, certificate: any, { secret, issuer, authority }: any) {
  const { metadata, spec } = certificate;
  const request = requestFor(spec);
  const wanted = JSON.stringify([request, spec.issuerRef.name]);
  const isCurrent = (it: any) => it?.metadata.annotations?.[issuedFor] === wanted;
  const canIssue = hasCondition(issuer, 'Ready') && (issuer.spec.selfSigned || authority);
  const location = { name: spec.secretName, namespace: metadata.namespace };

  if (isCurrent(secret)) {
    const { validFrom, validTo } = new X509Certificate(read(secret, 'tls.crt'));
    const ready = {
      status: 'True',
      reason: 'Ready',
      message: 'Certificate is up to date and has not expired',
    };
    const validity = { notBefore: timestamp(new Date(validFrom)), notAfter: timestamp(new Date(validTo)) };
    return setReady(launch, 'Certificate', certificate, ready, validity);
  }
  const [reason, cause] = secret
    ? ['RequestChanged', 'is not up to date']
    : ['DoesNotExist', 'does not exist'];
  const message = `Issuing certificate as Secret ${cause}`;
  await setReady(launch, 'Certificate', certificate, { status: 'False', reason, message });
  // The watch may not show a Secret that was written a moment ago.
  if (!canIssue || isCurrent(await launch.api.get('Secret', location))) return;

  const signer = authority && { cert: read(authority, 'tls.crt'), key: read(authority, 'tls.key') };
  const { cert, key } = await issue(request, signer);
  const isOwned = launch.args.includes('--enable-certificate-owner-ref=true');
  await launch.api.apply('Secret', {
    metadata: {
      ...location,
      labels: { ...spec.secretTemplate?.labels, 'controller.cert-manager.io/fao': 'true' },
      annotations: {
        ...spec.secretTemplate?.annotations,
        'cert-manager.io/certificate-name': metadata.name,
        'cert-manager.io/issuer-name': spec.issuerRef.name,
        [issuedFor]: wanted,
      },
      ownerReferences: isOwned ? [ownerReference('Certificate', certificate)] : undefined,
    },
    type: 'kubernetes.io/tls',
    data: { 'tls.crt': base64(cert), 'tls.key': base64(key), 'ca.crt': base64(signer?.cert ?? cert) },
  });
}

/** cert-manager's defaults: RSA, 90 days, and no `server auth`. */
function requestFor(spec: any): CertificateRequest {
  return {
    subject: {
      ...(spec.subject?.organizations && { O: spec.subject.organizations }),
      ...(spec.commonName && { CN: [spec.commonName] }),
    },
    hosts: [...(spec.dnsNames ?? []), ...(spec.ipAddresses ?? [])],
    isCa: spec.isCA,
    usages: spec.usages ?? ['digital signature', 'key encipherment'],
    hours: parseDuration(spec.duration ?? '2160h', 'h')!,
    algorithm: spec.privateKey?.algorithm ?? 'RSA',
  };
}
