import { releaseState } from '../../helm/release-records.ts';
import type { Kube } from '../../kube/kube.ts';
import { PcloudError } from '../../model/errors.ts';
import { isDowngrade } from '../../model/version-order.ts';
import { longhorn, type Component } from '../../plan/platform/components.ts';
import { releasePathOf } from '../../plan/platform/infrastructure.ts';
import type { Platform } from '../../plan/platform/state.ts';

/** Compares the draft's HelmRelease with the release that runs, since either may have been changed by hand. */
export async function checkLonghornVersion(
  kube: Kube,
  { draft }: Platform,
  component: Component,
): Promise<void> {
  if (component !== longhorn) return;
  const wanted = /\/longhorn-(\S+)\.tgz/.exec((await draft.readText(releasePathOf(longhorn))) ?? '')?.[1];
  const running = (await releaseState(kube, longhorn))?.chart.version;
  if (!wanted || !running || !isDowngrade(running, wanted, 'patch')) return;
  throw new PcloudError(
    'refused',
    `this would take Longhorn from ${running} back to ${wanted}, and Longhorn refuses every downgrade`,
    `Stay at ${running} or later, and change what else you need with \`pcloud config set\`. Nothing was changed.`,
  );
}
