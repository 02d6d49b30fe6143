import { pathOf, typeOf } from '../../kube/kinds.ts';
import { retry } from '../../kube/waiting.ts';
import type { Launch } from '../image.ts';
import { injectCaBundle, serveWebhook } from '../webhook.ts';

export function serveCertManagerWebhook(launch: Launch) {
  return serveWebhook(launch, 'cert-manager-webhook', 10250, ({ kind, spec = {} }) => {
    if (kind === 'Certificate' && !(spec.commonName || spec.dnsNames?.length || spec.ipAddresses?.length)) {
      throw new Error('spec: at least one of commonName, dnsNames or ipAddresses must be set');
    }
    if (kind.endsWith('Issuer') && Object.keys(spec).length !== 1) {
      throw new Error('spec: exactly one issuer type must be configured');
    }
  });
}

export function injectAuthority(launch: Launch) {
  return injectCaBundle(launch, ({ annotations }) => annotations?.['cert-manager.io/inject-ca-from-secret']);
}

/** The chart's post-install hook: ends when a dry run gets through the webhook, trying every 5 s. */
export function checkApi({ api, worker, signal }: Launch) {
  const path = `${pathOf('Certificate', { namespace: worker.pod.metadata.namespace })}?dryRun=All`;
  const certificate = {
    ...typeOf('Certificate'),
    metadata: { name: 'api-check' },
    spec: { secretName: 'api-check', dnsNames: ['api-check.test'], issuerRef: { name: 'api-check' } },
  };
  return retry(5, () => api.send('POST', path, certificate), signal);
}
