import { collectionKey, type Reader } from '../../health/reader.ts';
import { kinds } from '../../kube/kinds.ts';
import { isPlatformNamespace } from '../../model/names.ts';
import type { KubeObject } from '../../model/objects.ts';
import type { Platform } from '../../plan/platform/state.ts';
import type { ClaimObject, Owner, Volume, VolumeObject } from '../../plan/volumes/volume.ts';
import type { Session } from '../session.ts';
import { ownersByClaim } from './owners.ts';

/** Every PersistentVolume, or those that are or last were in one namespace. */
export async function readVolumes(
  session: Session,
  platform: Platform,
  namespace?: string,
): Promise<Volume[]> {
  const reader = snapshotReader(session);
  const owners = new Map<string, Promise<Map<string, Owner>>>();
  const volumes = (await readVolumeObjects(reader, namespace)).map(async (object): Promise<Volume> => {
    if (!object.spec.claimRef) return { object };
    const { namespace: home, name } = object.spec.claimRef;
    const named = await reader.get<ClaimObject>({ ...kinds.PersistentVolumeClaim, namespace: home, name });
    const claim = named?.spec.volumeName === object.metadata.name ? named : undefined;
    if (isPlatformNamespace(home)) return { object, claim, owner: { kind: 'platform', name: home } };
    const live = await reader.get({ ...kinds.Namespace, name: home });
    if (live && !isEnvironmentNamespace(live)) {
      return { object, claim, owner: { kind: 'other', name: `namespace ${home}` } };
    }
    if (!claim) return { object, environment: home };
    if (!owners.has(home)) owners.set(home, ownersByClaim(session, platform, reader, home));
    return { object, claim, environment: home, owner: (await owners.get(home)!).get(name) };
  });
  return Promise.all(volumes);
}

export async function readVolumeObjects(reader: Reader, namespace?: string): Promise<VolumeObject[]> {
  const all = await reader.list<VolumeObject>(kinds.PersistentVolume);
  return all.filter(({ spec }) => namespace === undefined || spec.claimRef?.namespace === namespace);
}

export function isEnvironmentNamespace({ metadata }: KubeObject): boolean {
  return metadata.labels?.['pcloud/environment'] === metadata.name;
}

/** Lists each kind in a namespace once. A watch may lag, and what is read here decides over data. */
function snapshotReader({ kube }: Session): Reader {
  const lists = new Map<string, Promise<KubeObject[]>>();
  const list: Reader['list'] = (kind, namespace) => {
    const key = collectionKey(kind, { namespace });
    if (!lists.has(key)) lists.set(key, kube.list(kind, { namespace }));
    return lists.get(key) as never;
  };
  return {
    list,
    get: async (ref) =>
      (await list(ref, ref.namespace)).find(({ metadata }) => metadata.name === ref.name) as never,
  };
}
