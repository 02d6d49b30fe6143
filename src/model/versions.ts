/** What a new cluster gets. After bootstrap, the versions in `cluster.yaml` win. */
export const upstreamCharts: Record<string, { repository: string; version: string }> = {
  metallb: { repository: 'https://metallb.github.io/metallb', version: '0.16.1' },
  longhorn: { repository: 'https://charts.longhorn.io', version: '1.12.1' },
  traefik: { repository: 'https://traefik.github.io/charts', version: '41.3.0' },
  'cert-manager': { repository: 'oci://quay.io/jetstack/charts', version: 'v1.21.1' },
  'cert-manager-webhook-gandi': {
    repository: 'https://sintef.github.io/cert-manager-webhook-gandi',
    version: 'v0.5.1',
  },
  'csi-driver-smb': {
    repository: 'https://raw.githubusercontent.com/kubernetes-csi/csi-driver-smb/master/charts',
    version: '1.20.3',
  },
};

export function chartFileName(name: string, version: string): string {
  return `${name}-${version}.tgz`;
}
