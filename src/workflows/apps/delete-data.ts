import type { Pod } from '../../health/judge-pod.ts';
import { describeRef, kinds } from '../../kube/kinds.ts';
import { refOf } from '../../kube/objects.ts';
import { PcloudError } from '../../model/errors.ts';
import type { KubeObject } from '../../model/objects.ts';
import { isKeptClaim, readKeptData, removeKeptData } from '../../plan/apps/kept-data.ts';
import { appNames } from '../../plan/apps/record.ts';
import { partName } from '../../plan/catalog/part-name.ts';
import { awaitEnvironmentRoot } from '../../plan/environments/unit.ts';
import type { ClusterAction, Plan } from '../../plan/plan.ts';
import {
  isProvisioned,
  planRelease,
  planVolumeDeletion,
  type PersistentVolume,
} from '../../plan/volumes/delete.ts';
import { carryOut, type Outcome } from '../carry-out.ts';
import type { Session } from '../session.ts';
import { belongsTo, claimsOf, hasFinished, podsOf, type AppName, type Claim } from './live-objects.ts';
import { openApps, type OpenApps } from './open-apps.ts';
import { awaitRemoved } from './plan-apps.ts';

interface AppData {
  claims: Claim[];
  volumes: PersistentVolume[];
  secrets: KubeObject[];
}

export async function describeData(session: Session, apps: OpenApps, app: AppName): Promise<string> {
  const { claims, volumes, secrets } = await findData(session, apps, app);
  const lines = [...claims, ...volumes, ...secrets].map((object) => `  ${describeRef(refOf(object))}`);
  return lines.length > 0 ? ['This deletes, with every snapshot:', ...lines].join('\n') : '';
}

/** For an app that has left git. */
export function deleteData(session: Session, app: AppName): Promise<Outcome<undefined>> {
  const { environment, name } = app;
  return carryOut(session, async () => {
    const apps = await openApps(session, environment);
    const { draft, context } = apps;
    if (!session.job.dryRun && (await appNames(draft)).includes(name))
      throw new PcloudError(
        'refused',
        `${name} was installed again in the meantime`,
        'Run the command again to remove it.',
      );
    const { claims, volumes, secrets } = await findData(session, apps, app);
    const running = await awaitRemoved(session, environment, [name]);
    // Even a pod that has finished holds its claims back.
    const finished = (await podsOf(session.observer, app)).filter(hasFinished);
    await removeKeptData(draft, name);
    const plan: Plan = [
      awaitEnvironmentRoot(environment, context.repo),
      running,
      deletionOf('Delete the finished pods', finished),
      // After a restore, the volume of an app that is not running has had no claim yet.
      ...planRelease(volumes.filter(isProvisioned)),
      ...planVolumeDeletion(claims.map(refOf), volumes),
      deletionOf('Delete the secrets', secrets),
      ...draft.commit(`Delete the data of ${name}`),
    ];
    return { plan, result: undefined };
  });
}

function deletionOf(title: string, objects: KubeObject[]): ClusterAction[] {
  const writes = objects.map((object) => ({ delete: refOf(object) }));
  return writes.length > 0 ? [{ type: 'cluster', title, writes }] : [];
}

async function findData(session: Session, { draft }: OpenApps, app: AppName): Promise<AppData> {
  const { kube, observer } = session;
  const namespace = app.environment;
  const kept = await readKeptData(draft, app.name);
  const [claims, allClaims, volumes, secrets] = await Promise.all([
    claimsOf(observer, app, kept),
    observer.list(kinds.PersistentVolumeClaim, namespace),
    kube.list<PersistentVolume>(kinds.PersistentVolume),
    kube.list(kinds.Secret, { namespace }),
  ]);
  await checkUnshared(session, app, claims);
  const named = (objects: KubeObject[], name: string): boolean =>
    objects.some(({ metadata }) => metadata.name === name);
  const isOurs = (claim: string): boolean =>
    named(allClaims, claim) ? named(claims, claim) : isKeptClaim(kept, claim);
  return {
    claims,
    volumes: volumes.filter(
      ({ spec: { claimRef } }) => claimRef?.namespace === namespace && isOurs(claimRef.name),
    ),
    secrets: secrets.filter(
      (secret) => belongsTo(app, secret) || secret.metadata.name === partName(app.name, 'tls'),
    ),
  };
}

/** Kubernetes would hold such a claim back for now, and delete it under the other app at its next restart. */
async function checkUnshared({ observer }: Session, app: AppName, claims: Claim[]): Promise<void> {
  const [all, own] = await Promise.all([
    observer.list<Pod>(kinds.Pod, app.environment),
    podsOf(observer, app),
  ]);
  const others = all.filter(
    ({ metadata }) => !metadata.deletionTimestamp && !own.some((pod) => pod.metadata.uid === metadata.uid),
  );
  for (const { metadata: claim } of claims) {
    const user = others.find(({ spec }) =>
      spec.volumes?.some((each) => each.persistentVolumeClaim?.claimName === claim.name),
    );
    if (!user) continue;
    throw new PcloudError(
      'refused',
      `the pod ${user.metadata.name}, which is not part of ${app.name}, uses its volume ${claim.name}`,
      'Stop that pod, then run the command again.',
    );
  }
}
