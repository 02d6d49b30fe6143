// What a test says about the sites and clusters that it adds, and what it is told. docs/lab.md explains each.
import type { LabPaths } from '../layout.ts';

export const hostDefaults = {
  hostname: undefined as string | undefined,
  family: 'debian' as 'debian' | 'redhat' | 'alpine',
  arch: 'x86_64',
  clockSkewSeconds: 0,
  diskGb: 100,
  multipathd: false,
  packages: [] as string[],
  sudo: 'free' as 'free' | 'password' | 'absent',
  boot: undefined as { closedSeconds?: number; refusedSeconds?: number } | undefined,
  stockK3s: undefined as string | undefined,
};

export const siteDefaults = {
  hosts: 1 as number | Partial<typeof hostDefaults>[],
  bastion: false,
  internet: true,
  installSeconds: 0,
  k3sSeconds: 0,
};

export type SiteOptions = Partial<typeof siteDefaults>;
export type HostOptions = typeof hostDefaults & Omit<typeof siteDefaults, 'hosts' | 'bastion'>;

export function withDefaults<Options extends object>(
  defaults: Options,
  given: Partial<Options> = {},
): Options {
  const unknown = Object.keys(given).find((key) => !(key in defaults));
  if (unknown) throw new Error(`there is no option ${unknown}, only ${Object.keys(defaults).join(', ')}`);
  return { ...defaults, ...given };
}

/** The pcloud settings that fit a site or a cluster. */
export interface FittingSettings {
  addressPool: string;
  ingressIp: string;
  domain: string;
  chartsDir: string;
}

export interface ClusterDescription {
  context: string;
  server: string;
  settings: FittingSettings;
  paths: LabPaths;
}

export interface HostDescription {
  name: string;
  address: string;
  user: string;
  /** For sudo. */
  password: string;
}

export interface SiteDescription {
  hosts: HostDescription[];
  bastion?: HostDescription;
  settings: FittingSettings;
  mirror: string;
  /** Makes Node and curl trust the mirror's HTTPS. */
  env: Record<string, string>;
}
