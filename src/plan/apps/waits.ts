import type { EnvironmentContext } from '../../model/environment-context.ts';
import { appUnit } from '../../model/flux-objects.ts';
import { awaitEnvironmentRoot } from '../environments/unit.ts';
import type { Plan, UnitWait } from '../plan.ts';

/** Until the apps run the head of their repo and are healthy. Nothing runs in a suspended environment. */
export function awaitApps(context: EnvironmentContext, names: string[]): Plan {
  if (context.suspended) return [];
  return [awaitEnvironmentRoot(context.name, context.repo), names.map((name) => awaitApp(context, name))];
}

export function awaitApp(context: EnvironmentContext, name: string): Required<UnitWait> {
  const { name: environment, repo, ingressIp: address, issuer } = context;
  return {
    type: 'wait',
    title: `Start ${name}`,
    repo,
    unit: appUnit(environment, name),
    depth: 'healthy',
    served: { environment, name, address, issuer },
  };
}
