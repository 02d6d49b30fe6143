import { inventoryOf, type Kustomization } from '../../flux/objects.ts';
import type { Pod } from '../../health/judge-pod.ts';
import type { Reader } from '../../health/reader.ts';
import { describeRef, isKind, kinds } from '../../kube/kinds.ts';
import { refOf, type LiveObject } from '../../kube/objects.ts';
import { environmentRepo } from '../../model/names.ts';
import type { KubeObject } from '../../model/objects.ts';
import { shareClaim, shareLabel } from '../../model/shares.ts';
import { readKeptData } from '../../plan/apps/kept-data.ts';
import { appNames } from '../../plan/apps/record.ts';
import { findEnvironment } from '../../plan/environments/records.ts';
import type { Platform } from '../../plan/platform/state.ts';
import { readMounts } from '../../plan/volumes/app-mounts.ts';
import type { ClaimObject, Owner } from '../../plan/volumes/volume.ts';
import { claimsOf } from '../apps/live-objects.ts';
import { environmentDraft, environmentIdentities, fetchIfPresent } from '../open-repos.ts';
import type { Session } from '../session.ts';

/** Git comes first, since the apps of a suspended environment own claims that nothing in the cluster uses. */
export async function ownersByClaim(
  session: Session,
  platform: Platform,
  reader: Reader,
  environment: string,
): Promise<Map<string, Owner>> {
  const owners = new Map<string, Owner>();
  const leftOver = new Set<string>();
  const record = await findEnvironment(platform, environment);
  if (record && !record.deletion) {
    const repo = environmentRepo(session.marker.repo, environment);
    const identities = await environmentIdentities(platform, environment);
    const draft = await environmentDraft(repo, await fetchIfPresent(session, repo), identities);
    const installed = await appNames(draft);
    for (const name of new Set([...(await draft.repo.files.folders('data')), ...installed])) {
      // An app whose files cannot be read keeps all that it has.
      const mounted = installed.includes(name)
        ? (await readMounts(draft, name).catch(() => undefined))?.claims
        : [];
      const kept = await readKeptData(draft, name).catch(() => undefined);
      for (const { metadata } of await claimsOf(reader, { environment, name }, kept)) {
        if (mounted?.includes(metadata.name) ?? true) owners.set(metadata.name, { kind: 'app', name });
        else leftOver.add(metadata.name);
      }
    }
    for (const { name } of record.shares ?? []) owners.set(shareClaim(name), { kind: 'share', name });
  }
  for (const claim of await reader.list<ClaimObject>(kinds.PersistentVolumeClaim, environment)) {
    const { name, labels = {} } = claim.metadata;
    if (owners.has(name)) continue;
    const isLeftOver = leftOver.has(name) || shareLabel in labels;
    const unexplained = record?.suspended && !isLeftOver ? 'a suspended environment' : undefined;
    const user = (await liveUserOf(reader, claim, isLeftOver)) ?? unexplained;
    if (user) owners.set(name, { kind: 'other', name: user });
  }
  return owners;
}

export async function podsMounting(reader: Reader, namespace: string, claim: string): Promise<Pod[]> {
  const pods = await reader.list<Pod>(kinds.Pod, namespace);
  return pods.filter(({ spec }) =>
    spec.volumes?.some((each) => each.persistentVolumeClaim?.claimName === claim),
  );
}

/** A claim that an app has left behind keeps the labels of that app's release. */
async function liveUserOf(
  reader: Reader,
  claim: ClaimObject,
  isLeftOver: boolean,
): Promise<string | undefined> {
  const { name, namespace = '', labels = {} } = claim.metadata;
  const [pod] = await podsMounting(reader, namespace, name);
  const units = await reader.list<Kustomization>(kinds.Kustomization, namespace);
  const unit = units.find((each) =>
    inventoryOf(each).some((ref) => isKind(ref, kinds.PersistentVolumeClaim) && ref.name === name),
  );
  const releaseName = isLeftOver ? undefined : labels['helm.toolkit.fluxcd.io/name'];
  const release = releaseName
    ? await reader.get({ ...kinds.HelmRelease, namespace, name: releaseName })
    : undefined;
  const user = unit ?? release ?? pod ?? (await workloadOf(reader, namespace, name));
  return user && describeRef(refOf(user));
}

type Workload = LiveObject<{
  template: Pick<Pod, 'spec'>;
  volumeClaimTemplates?: KubeObject[];
  jobTemplate?: { spec: { template: Pick<Pod, 'spec'> } };
}>;

/** One that has no pod just now, and will mount the claim when it has. */
async function workloadOf(reader: Reader, namespace: string, claim: string): Promise<KubeObject | undefined> {
  const wanted = [kinds.Deployment, kinds.StatefulSet, { apiVersion: 'batch/v1', kind: 'CronJob' }];
  const workloads = await Promise.all(wanted.map((kind) => reader.list<Workload>(kind, namespace)));
  return workloads.flat().find(({ metadata, spec }) => {
    const { volumes } = (spec.jobTemplate?.spec ?? spec).template.spec;
    return (
      volumes?.some((each) => each.persistentVolumeClaim?.claimName === claim) ||
      spec.volumeClaimTemplates?.some((each) => claim.startsWith(`${each.metadata.name}-${metadata.name}-`))
    );
  });
}
