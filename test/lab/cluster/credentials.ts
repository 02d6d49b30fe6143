import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { apiServerIp, type LabPaths } from '../layout.ts';
import { issue } from './certificates.ts';

export const base64 = (text: string) => Buffer.from(text).toString('base64');

/** Makes the cluster's CA, the API server's keys and the administrator's kubeconfig. */
export async function createCredentials(paths: LabPaths) {
  const ca = await issue({ subject: { CN: ['lab'] }, isCa: true });
  const hosts = [apiServerIp, 'kubernetes.default.svc', 'kubernetes.default.svc.cluster.local'];
  const server = await issue({ subject: { CN: ['kube-apiserver'] }, hosts, usages: ['server auth'] }, ca);
  const admin = await issue(
    { subject: { CN: ['admin'], O: ['system:masters'] }, usages: ['client auth'] },
    ca,
  );
  const files = { 'ca.crt': ca.cert, 'server.crt': server.cert, 'server.key': server.key };
  for (const [name, pem] of Object.entries(files)) writeFileSync(join(paths.state, name), pem);

  const cluster = { server: `https://${apiServerIp}:443`, 'certificate-authority-data': base64(ca.cert) };
  const user = { 'client-certificate-data': base64(admin.cert), 'client-key-data': base64(admin.key) };
  const kubeconfig = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'lab', cluster }],
    users: [{ name: 'lab', user }],
    contexts: [{ name: 'lab', context: { cluster: 'lab', user: 'lab' } }],
    'current-context': 'lab',
  };
  writeFileSync(paths.kubeconfig, stringify(kubeconfig), { mode: 0o600 });
  return { ca, server, admin };
}
