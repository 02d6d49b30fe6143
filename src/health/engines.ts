import { kinds } from '../kube/kinds.ts';
import { refOf, type LiveObject } from '../kube/objects.ts';
import { longhornNamespace, longhornSettingRef, type LonghornSetting } from '../model/longhorn.ts';
import type { Observer } from './observer.ts';
import type { Reader } from './reader.ts';
import { ready, waiting, type Verdict } from './verdict.ts';
import { waitUntilReady, type WaitOptions } from './wait.ts';

export type EngineVolume = LiveObject<
  { image?: string; dataEngine?: string; dataLocality?: string },
  { currentImage?: string; state?: string; robustness?: string; isStandby?: boolean }
>;

/** Each volume has an engine of its own, which stays at its version when Longhorn moves on. */
export async function readEngines(
  reader: Reader,
): Promise<{ volumes: EngineVolume[]; behind: EngineVolume[]; isAutomatic: boolean }> {
  const [volumes, image, limit] = await Promise.all([
    reader.list<EngineVolume>(kinds.LonghornVolume, longhornNamespace),
    reader.get<LonghornSetting>(longhornSettingRef('default-engine-image')),
    reader.get<LonghornSetting>(longhornSettingRef('concurrent-automatic-engine-upgrade-per-node-limit')),
  ]);
  // The second data engine has no engine image.
  const behind = volumes.filter(
    ({ spec, status }) =>
      spec.dataEngine !== 'v2' && image && status?.currentImage && status.currentImage !== image.value,
  );
  return { volumes, behind, isAutomatic: Number(limit?.value) > 0 };
}

/** Waits for those that Longhorn moves by itself, and returns the names of the others. */
export async function awaitEngines(observer: Observer, options: WaitOptions): Promise<string[]> {
  let left: string[] = [];
  const judge = async (reader: Reader): Promise<Verdict> => {
    const { behind, isAutomatic } = await readEngines(reader);
    left = behind.map(({ metadata }) => metadata.name);
    const due = behind.filter((volume) => isMoving(volume) || (isAutomatic && canMove(volume)));
    return due[0] ? waiting(refOf(due[0]), `one of ${due.length} on the old engine`) : ready;
  };
  await waitUntilReady(observer, judge, options);
  return left;
}

function isMoving({ spec, status }: EngineVolume): boolean {
  return spec.image !== status?.currentImage;
}

/** Longhorn's own conditions, less those that pass by themselves. */
function canMove({ spec, status }: EngineVolume): boolean {
  if (status?.state !== 'attached') return true;
  return status.robustness === 'healthy' && !status.isStandby && spec.dataLocality !== 'strict-local';
}
