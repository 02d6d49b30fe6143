import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { apiServerIp, type LabPaths } from '../layout.ts';
import { issue, type KeyPair } from './certificates.ts';

export interface Credentials {
  ca: KeyPair;
  admin: KeyPair;
}

export const base64 = (text: string) => Buffer.from(text).toString('base64');

/** Makes the cluster's CA, the API server's keys and the administrator's kubeconfig. */
export async function createCredentials(paths: LabPaths, names: string[]) {
  const ca = await issue({ subject: { CN: ['lab'] }, isCa: true });
  const server = await certifyApiServer(paths, ca, names);
  const admin = await issue(
    { subject: { CN: ['admin'], O: ['system:masters'] }, usages: ['client auth'] },
    ca,
  );
  const files = { 'ca.crt': ca.cert, 'server.crt': server.cert, 'server.key': server.key };
  for (const [name, pem] of Object.entries(files)) writeFileSync(join(paths.state, name), pem);

  const kubeconfig = kubeconfigFor('lab', `https://${apiServerIp}:443`, { ca, admin });
  writeFileSync(paths.kubeconfig, stringify(kubeconfig), { mode: 0o600 });
  return { ca, server, admin };
}

/** A running API server takes up the new certificate by itself. */
export async function certifyApiServer(paths: LabPaths, ca: KeyPair, names: string[]) {
  const hosts = [apiServerIp, 'kubernetes.default.svc', 'kubernetes.default.svc.cluster.local', ...names];
  const server = await issue({ subject: { CN: ['kube-apiserver'] }, hosts, usages: ['server auth'] }, ca);
  writeFileSync(join(paths.state, 'serving.pem'), server.cert + server.key);
  return server;
}

export function kubeconfigFor(name: string, server: string, { ca, admin }: Credentials) {
  const user = { 'client-certificate-data': base64(admin.cert), 'client-key-data': base64(admin.key) };
  return {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name, cluster: { server, 'certificate-authority-data': base64(ca.cert) } }],
    users: [{ name, user }],
    contexts: [{ name, context: { cluster: name, user: name } }],
    'current-context': name,
  };
}
