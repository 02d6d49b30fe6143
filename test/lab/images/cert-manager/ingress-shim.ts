import { isDeepStrictEqual } from 'node:util';
import { named, ownerReference } from '../../kube/kinds.ts';
import { forEach, reconcile } from '../../kube/watch.ts';
import type { Launch } from '../image.ts';

/** Keeps a Certificate for each TLS entry of an Ingress that names an issuer. */
export function certifyIngresses(launch: Launch) {
  const { api } = launch;
  return reconcile(launch, ['Ingress', 'Certificate'], (ingresses, certificates) =>
    forEach(ingresses, async (ingress) => {
      const wanted = certificatesFor(ingress);
      const isOwned = ({ metadata }) => metadata.ownerReferences?.[0]?.uid === ingress.metadata.uid;
      for (const certificate of wanted) {
        const existing = named(certificates, certificate.metadata.name, ingress.metadata.namespace);
        if (existing && (!isOwned(existing) || isDeepStrictEqual(existing.spec, certificate.spec))) continue;
        await api.apply('Certificate', certificate);
      }
      for (const { metadata } of certificates.filter(isOwned)) {
        if (!named(wanted, metadata.name, metadata.namespace)) await api.remove('Certificate', metadata);
      }
    }),
  );
}

function certificatesFor(ingress: any): any[] {
  const { namespace, labels, annotations } = ingress.metadata;
  const annotation = (name: string) => annotations?.[`cert-manager.io/${name}`];
  const name = annotation('cluster-issuer') ?? annotation('issuer');
  if (!name) return [];
  const kind = annotation('cluster-issuer') ? 'ClusterIssuer' : 'Issuer';
  const usages = (annotation('usages') ?? 'digital signature,key encipherment').split(',');
  const algorithm = annotation('private-key-algorithm');
  return (ingress.spec.tls ?? [])
    .filter(({ secretName, hosts }) => secretName && hosts?.length)
    .map(({ secretName, hosts }) => ({
      metadata: {
        name: secretName,
        namespace,
        labels,
        ownerReferences: [ownerReference('Ingress', ingress)],
      },
      spec: {
        secretName,
        dnsNames: hosts,
        issuerRef: { group: 'cert-manager.io', kind, name },
        usages: usages.map((usage: string) => usage.trim()),
        ...(annotation('common-name') && { commonName: annotation('common-name') }),
        ...(annotation('duration') && { duration: annotation('duration') }),
        ...(algorithm && { privateKey: { algorithm } }),
      },
    }));
}
