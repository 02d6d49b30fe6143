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
  'victoria-metrics-single': { repository: 'oci://ghcr.io/victoriametrics/helm-charts', version: '0.45.0' },
  'victoria-metrics-alert': { repository: 'oci://ghcr.io/victoriametrics/helm-charts', version: '0.47.0' },
  'kube-state-metrics': { repository: 'oci://ghcr.io/prometheus-community/charts', version: '8.4.0' },
  loki: { repository: 'oci://ghcr.io/grafana-community/helm-charts', version: '18.11.0' },
  alloy: { repository: 'https://grafana.github.io/helm-charts', version: '1.11.1' },
  grafana: { repository: 'oci://ghcr.io/grafana-community/helm-charts', version: '12.11.1' },
};

export function chartFileName(name: string, version: string): string {
  return `${name}-${version}.tgz`;
}
