/** All that an app's files depend on in the environment and the platform around it. */
export interface EnvironmentContext {
  /** Also the namespace. */
  name: string;
  repo: string;
  /** Apps answer at `<app>.<domain>`. */
  domain: string;
  ingressIp: string;
  ingressClass: string;
  /** Whether the ingress is pcloud's own Traefik, which can put a password in front of an app. */
  ownIngress: boolean;
  storageClass: string;
  issuer: string;
  /** Whether devices must be told to trust `pcloud ca`. */
  privateCa: boolean;
  suspended: boolean;
  /** Addresses from the pool, by app. */
  addresses: Record<string, string>;
  /** By name. An SMB share needs the driver until some app has brought that in. */
  shares?: Record<string, 'ready' | 'needs-driver'>;
}
