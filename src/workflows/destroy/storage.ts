import { parseYaml } from '../../formats/yaml.ts';
import { awaitGone } from '../../health/await-gone.ts';
import { awaitReady } from '../../health/await-ready.ts';
import type { Observer } from '../../health/observer.ts';
import { hooksOf } from '../../helm/release-records.ts';
import { kinds } from '../../kube/kinds.ts';
import { isTrue, refOf, type LiveObject } from '../../kube/objects.ts';
import { longhornSettingRef, type LonghornSetting } from '../../model/longhorn.ts';
import type { Manifest } from '../../model/objects.ts';
import { isReleaseRecord, type Found } from '../../plan/destroy/ownership.ts';
import type { Removal } from '../../plan/destroy/removal.ts';
import { longhorn } from '../../plan/platform/components.ts';
import { isProvisioned } from '../../plan/volumes/delete.ts';
import { planDiscard } from '../../plan/volumes/discard.ts';
import type { VolumeObject } from '../../plan/volumes/volume.ts';
import type { StepContext } from '../../steps/step.ts';
import { describeWrite, writeToCluster } from '../action-steps.ts';
import { awaitAllGone, sweep, unlessGone } from './sweep.ts';

/** Each volume's provisioner deletes its data. Of a share or a volume made by hand, only the object goes. */
export async function deleteVolumes(
  observer: Observer,
  { claims, volumes }: Removal,
  context: StepContext,
): Promise<void> {
  const kube = observer.kube.withSignal(context.signal);
  const uids = new Set(volumes.map(({ metadata }) => metadata.uid));
  await sweep(observer, claims, [], context);
  const objects = (await kube.list<VolumeObject>(kinds.PersistentVolume)).filter(({ metadata }) =>
    uids.has(metadata.uid),
  );
  const provisioned = objects.filter(isProvisioned);
  const actions = planDiscard(provisioned.map((object) => ({ object }))).flat();
  for (const write of actions.flatMap((action) => (action.type === 'cluster' ? action.writes : [])))
    await context.effect(describeWrite(write), () => writeToCluster(kube, write).catch(unlessGone));
  await sweep(
    observer,
    objects.filter((object) => !isProvisioned(object)),
    [],
    context,
  );
  await awaitAllGone(observer, provisioned, context);
}

/**
 * Runs the chart's own uninstaller, then deletes the chart's objects. Helm would do the same, but cannot carry on
 * once it has deleted the account of its hook. Here the release's records go in between, and say that it has run.
 */
export async function uninstallLonghorn(
  observer: Observer,
  own: Found[],
  all: Found[],
  context: StepContext,
): Promise<void> {
  const records = own.filter(isReleaseRecord);
  if (records.length > 0) await runUninstaller(observer, context);
  await sweep(observer, records, all, context);
  await sweep(
    observer,
    own.filter((object) => !isReleaseRecord(object)),
    all,
    context,
  );
}

async function runUninstaller(observer: Observer, context: StepContext): Promise<void> {
  const kube = observer.kube.withSignal(context.signal);
  const flag = longhornSettingRef('deleting-confirmation-flag');
  const setting = await kube.get<LonghornSetting>(flag);
  // The manager makes it before anything else, so it has never run.
  if (!setting) return;
  if (setting.value !== 'true')
    await context.effect('allow Longhorn to be uninstalled', () => kube.patch(flag, { value: 'true' }));
  for (const text of await hooksOf(kube, longhorn, 'pre-delete')) {
    const hook = parseYaml(text) as Manifest;
    hook.metadata.namespace = longhorn.namespace;
    const ref = refOf(hook);
    const earlier = await kube.get<LiveObject>(ref);
    const hasFailed = earlier && isTrue(earlier, 'Failed');
    if (hasFailed) {
      await context.effect('delete a failed uninstaller', () => kube.delete(ref));
      await awaitGone(observer, ref, context);
    }
    if (!earlier || hasFailed) await context.effect("start Longhorn's uninstaller", () => kube.create(hook));
    await awaitReady(observer, [ref], context);
  }
}
