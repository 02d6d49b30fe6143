// For when no operator's key is left. soft-serve lets a key in this variable manage users, whatever its database says.
import { awaitReady } from '../../health/await-ready.ts';
import { kinds } from '../../kube/kinds.ts';
import type { Manifest } from '../../model/objects.ts';
import { softServe } from '../../plan/platform/components.ts';
import type { StepContext } from '../../steps/step.ts';
import type { Session } from '../session.ts';

export const gitServerDeployment = {
  ...kinds.Deployment,
  name: softServe.name,
  namespace: softServe.namespace,
};

const variable = 'SOFT_SERVE_INITIAL_ADMIN_KEYS';

type Deployment = Manifest & { spec: { template: { spec: { containers: { env?: { name: string }[] }[] } } } };

export function openSideDoor(session: Session, publicKey: string, context: StepContext): Promise<void> {
  const containers = [{ name: softServe.name, env: [{ name: variable, value: publicKey }] }];
  return restartWith(session, { spec: { template: { spec: { containers } } } }, context);
}

export async function closeSideDoor(session: Session, context: StepContext): Promise<void> {
  const { containers = [] } =
    (await session.kube.get<Deployment>(gitServerDeployment))?.spec.template.spec ?? {};
  if (containers.some(({ env }) => env?.some(({ name }) => name === variable)))
    await restartWith(session, {}, context);
}

/** Under a field manager of its own, so that applying nothing takes back exactly what was added. */
async function restartWith({ kube, observer }: Session, fields: object, context: StepContext): Promise<void> {
  const { name, namespace, ...kind } = gitServerDeployment;
  await context.effect('restart the git server', () =>
    kube.apply({ ...kind, metadata: { name, namespace }, ...fields }, { fieldManager: 'pcloud-side-door' }),
  );
  await awaitReady(observer, [gitServerDeployment], context);
}
