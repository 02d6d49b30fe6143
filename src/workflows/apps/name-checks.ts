import { ifAllowed } from '../../health/reader.ts';
import { kinds } from '../../kube/kinds.ts';
import { refOf } from '../../kube/objects.ts';
import { PcloudError } from '../../model/errors.ts';
import { checkName } from '../../model/names.ts';
import { checkNotReserved } from '../../plan/apps/neighbours.ts';
import type { PutApp } from '../../plan/apps/put-app.ts';
import type { Session } from '../session.ts';
import { belongsTo, isFromFlux } from './live-objects.ts';

export async function checkNewName(
  { kube, observer }: Session,
  environment: string,
  name: string,
): Promise<void> {
  checkName('app', name);
  const [namespace, release] = await Promise.all([
    ifAllowed(kube.get({ ...kinds.Namespace, name: environment })),
    observer.get({ ...kinds.HelmRelease, namespace: environment, name }),
  ]);
  checkNotReserved(name, namespace?.metadata.annotations?.['pcloud/reserved-prefixes']);
  if (!release || belongsTo({ environment, name }, release)) return;
  throw new PcloudError(
    'already-exists',
    `the environment ${environment} has a HelmRelease "${name}" that pcloud did not make`,
    'Choose another --name.',
  );
}

/** Flux takes over an object of the same name, and two owners would undo each other's changes. */
export async function checkObjectsAreFree(
  { kube }: Session,
  environment: string,
  { name, objects = [] }: PutApp,
): Promise<void> {
  const live = await Promise.all(
    objects.map((object) => ifAllowed(kube.get({ ...refOf(object), namespace: environment }))),
  );
  const taken = live.flatMap((object) =>
    object && isFromFlux(object) && !belongsTo({ environment, name }, object)
      ? [`${object.kind} ${object.metadata.name}`]
      : [],
  );
  if (taken.length === 0) return;
  throw new PcloudError(
    'already-exists',
    `${name} would take over what belongs to something else in ${environment}: ${taken.join(', ')}`,
    'Give these other names, or use another environment.',
  );
}
