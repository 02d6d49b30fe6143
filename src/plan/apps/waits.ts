import type { EnvironmentContext } from '../../model/environment-context.ts';
import { appUnit } from '../../model/flux-objects.ts';
import { awaitEnvironmentRoot } from '../environments/unit.ts';
import type { Plan, UnitWait } from '../plan.ts';

/** Until the apps run the head of their repo and are healthy. Nothing runs in a suspended environment. */
export function awaitApps(context: EnvironmentContext, names: string[]): Plan {
  const { name: environment, repo, suspended, ingressIp } = context;
  if (suspended) return [];
  const healthy = names.map((name): UnitWait => ({
    type: 'wait',
    title: `Start ${name}`,
    repo,
    unit: appUnit(environment, name),
    depth: 'healthy',
    ingress: { address: ingressIp, release: name },
  }));
  return [awaitEnvironmentRoot(environment, repo), healthy];
}
