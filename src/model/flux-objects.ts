import { fluxNamespace } from './names.ts';

/** The names that pcloud gives its Flux objects. They are part of the stored format. */
export interface FluxName {
  name: string;
  namespace: string;
}

/** The GitRepository and the Kustomization that apply the platform repo's list of units. */
export const platformRoot: FluxName = { name: 'pcloud', namespace: fluxNamespace };

/** A second source on the platform repo, so that adding an environment wakes no infrastructure unit. */
export const infrastructureSource: FluxName = { name: 'infrastructure', namespace: fluxNamespace };

export function infrastructureUnit(name: string): FluxName {
  return { name, namespace: fluxNamespace };
}

/** The GitRepository and the Kustomization that apply `environments/<name>/` of the platform repo. */
export function environmentUnit(environment: string): FluxName {
  return { name: `env-${environment}`, namespace: fluxNamespace };
}

/** The GitRepository and the Kustomization that apply an environment's own repo. */
export function environmentRoot(environment: string): FluxName {
  return { name: 'pcloud', namespace: environment };
}

export function appUnit(environment: string, app: string): FluxName {
  return { name: `app-${app}`, namespace: environment };
}

/** These two Secrets stand in Flux's namespace and in every environment. */
export const ageSecretName = 'pcloud-age';
export const deployKeySecretName = 'pcloud-deploy-key';

/** The account that Flux acts as inside an environment. */
export const tenantAccount = 'pcloud';
