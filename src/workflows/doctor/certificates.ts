import { X509Certificate } from 'node:crypto';
import { kinds } from '../../kube/kinds.ts';
import type { Kube } from '../../kube/kube.ts';
import { conditionOf, type LiveObject } from '../../kube/objects.ts';
import { usesPrivateCa } from '../../plan/platform/certificates.ts';
import { caSecretPath } from '../../plan/platform/first-commit.ts';
import type { Platform } from '../../plan/platform/state.ts';
import { ok, orOk, problem, warning, type Verdict } from './finding.ts';

type Certificate = LiveObject<object, { notAfter?: string; renewalTime?: string }>;

const dayMs = 24 * 60 * 60 * 1000;

/** Every Certificate that the user can see: all of them, or those of a colleague's namespace. */
export async function checkCertificates(kube: Kube, namespace?: string): Promise<Verdict[]> {
  return judgeCertificates(await kube.list<Certificate>(kinds.Certificate, { namespace }), Date.now());
}

export function judgeCertificates(certificates: Certificate[], now: number): Verdict[] {
  const [first] = certificates.flatMap(({ status }) => status?.notAfter ?? []).sort();
  return orOk(
    certificates.map((certificate) => judgeCertificate(certificate, now)),
    first ? `no certificate is overdue; the next expires on ${first.slice(0, 10)}` : 'no certificates yet',
  );
}

function judgeCertificate(certificate: Certificate, now: number): Verdict | undefined {
  const { metadata, status: { notAfter, renewalTime } = {} } = certificate;
  const subject = `the certificate ${metadata.namespace}/${metadata.name}`;
  const remedy = `\`kubectl describe certificate ${metadata.name} -n ${metadata.namespace}\` says what holds it up.`;
  if (!notAfter) {
    const reason = conditionOf(certificate, 'Ready')?.message;
    return warning(`${subject} has not been issued${reason ? `: ${reason}` : ''}`, remedy);
  }
  const leftMs = Date.parse(notAfter) - now;
  if (leftMs <= 0) return problem(`${subject} expired on ${notAfter.slice(0, 10)}`, remedy);
  // cert-manager says when it will renew, which suits a certificate that lives for days as well as for months.
  const isOverdue = renewalTime ? Date.parse(renewalTime) + dayMs / 24 < now : leftMs < 14 * dayMs;
  if (!isOverdue) return undefined;
  const found = `${subject} expires on ${notAfter.slice(0, 10)} and has not been renewed`;
  return (leftMs < 7 * dayMs ? problem : warning)(found, remedy);
}

export async function checkCa({ cluster, draft }: Platform): Promise<Verdict[]> {
  const pem =
    usesPrivateCa(cluster.settings) && (await draft.readSecret(caSecretPath))?.stringData['tls.crt'];
  if (!pem) return [];
  const end = new Date(new X509Certificate(pem).validTo);
  const found = `the private CA is valid until ${end.toISOString().slice(0, 10)}`;
  const leftMs = end.getTime() - Date.now();
  if (leftMs > 365 * dayMs) return [ok(found)];
  return [
    (leftMs > 0 ? warning : problem)(found, `Put a new one in ${caSecretPath}, and have devices trust it.`),
  ];
}
