import { PcloudError } from './errors.ts';

/** Leaves room for the prefixes and suffixes of derived names: Helm allows 53 characters, a CronJob 52. */
export const maxNameLength = 40;

// No `--`: it separates the parts of a git user's name.
export const namePattern = '^[a-z][a-z0-9]*(-[a-z0-9]+)*$';
export const nameRule =
  'lower-case letters, digits and single hyphens, with a letter first and no hyphen last';

export const fluxNamespace = 'flux-system';

const platformNamespaces = new Set([
  'default',
  fluxNamespace,
  'metallb-system',
  'longhorn-system',
  'soft-serve',
  'traefik',
  'cert-manager',
  'monitoring',
]);

export function checkName(what: string, name: string): void {
  if (name.length > maxNameLength) {
    throw new PcloudError(
      'invalid-input',
      `the ${what} name has ${name.length} characters, and the limit is ${maxNameLength}`,
      'Choose a shorter name.',
    );
  }
  if (!new RegExp(namePattern).test(name)) {
    throw new PcloudError(
      'invalid-input',
      `${JSON.stringify(name)} is not a valid ${what} name`,
      `Use ${nameRule}.`,
    );
  }
  if (/^pcloud(-|$)/.test(name) && what !== 'cluster') throw reserved(what, name);
}

export function checkEnvironmentName(name: string): void {
  checkName('environment', name);
  if (isPlatformNamespace(name)) throw reserved('environment', name);
}

export function isPlatformNamespace(name: string): boolean {
  return platformNamespaces.has(name) || name.startsWith('kube-');
}

function reserved(what: string, name: string): PcloudError {
  return new PcloudError(
    'invalid-input',
    `the ${what} name "${name}" is reserved for the platform`,
    'Choose another name.',
  );
}

export function environmentRepo(platformRepo: string, environment: string): string {
  return `${platformRepo}/${environment}`;
}

/** The platform repo of a member of a fleet. No environment's repo can have this name, or one below it. */
export function memberRepo(hubRepo: string, member: string): string {
  return `${hubRepo}--${member}`;
}

/** Holds the records of a fleet's members. No cluster can read it. */
export function fleetRepo(hubRepo: string): string {
  return `${hubRepo}.fleet`;
}

/** Qualified by cluster, because one git server may hold the repos of several. */
export function gitUser(cluster: string, ...parts: string[]): string {
  return [cluster, ...parts].join('--');
}
