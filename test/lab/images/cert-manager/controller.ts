import { named } from '../../kube/kinds.ts';
import { forEach, reconcile } from '../../kube/watch.ts';
import type { Launch } from '../image.ts';
import { asLeader } from '../leader.ts';
import { syncCertificate } from './certificates.ts';
import { certifyIngresses } from './ingress-shim.ts';
import { setReady } from './ready.ts';

export function runCertManager(launch: Launch) {
  return asLeader(launch, 'cert-manager', () =>
    Promise.all([certifyIngresses(launch), issueCertificates(launch)]),
  );
}

function issueCertificates(launch: Launch) {
  const kinds = ['ClusterIssuer', 'Issuer', 'Certificate', 'Secret?type!=helm.sh/release.v1'];
  return reconcile(launch, kinds, (clusterIssuers, issuers, certificates, secrets) => {
    const authorityOf = ({ metadata, spec }: any) =>
      named(secrets, spec.ca?.secretName, metadata.namespace ?? launch.worker.pod.metadata.namespace);
    const syncIssuers = (kind: string, all: any[]) =>
      forEach(all, (issuer) => setReady(launch, kind, issuer, issuerReadiness(issuer, authorityOf(issuer))));

    return Promise.all([
      syncIssuers('ClusterIssuer', clusterIssuers),
      syncIssuers('Issuer', issuers),
      forEach(certificates, (certificate) => {
        const { namespace } = certificate.metadata;
        const { secretName, issuerRef } = certificate.spec;
        const issuer =
          issuerRef.kind === 'ClusterIssuer'
            ? named(clusterIssuers, issuerRef.name)
            : named(issuers, issuerRef.name, namespace);
        const secret = named(secrets, secretName, namespace);
        return syncCertificate(launch, certificate, {
          secret,
          issuer,
          authority: issuer && authorityOf(issuer),
        });
      }),
    ]);
  });
}

function issuerReadiness({ spec }: any, authority: any) {
  if (spec.acme) {
    return { status: 'True', reason: 'ACMEAccountRegistered', message: 'The ACME account was registered' };
  }
  if (!spec.ca) return { status: 'True', reason: 'IsReady', message: '' };
  if (authority?.data?.['tls.crt'] && authority.data['tls.key']) {
    return { status: 'True', reason: 'KeyPairVerified', message: 'Signing CA verified' };
  }
  const cause = authority ? 'no key pair in the secret' : `secrets "${spec.ca.secretName}" not found`;
  return {
    status: 'False',
    reason: 'ErrGetKeyPair',
    message: `Error getting keypair for CA issuer: ${cause}`,
  };
}
