import { PcloudError } from '../../model/errors.ts';
import type { ClusterRecord } from '../../model/records.ts';
import type { KubeObject } from '../../model/objects.ts';
import { isDowngrade, numbersOf } from '../../model/version-order.ts';
import { certManager, componentsOf, longhorn, softServe, type Component } from '../platform/components.ts';

/** Their makers support an upgrade only to the next minor version. */
const stepwise = [longhorn, certManager];

/** Each after what it needs, and the git server last, since it carries every commit and every way back. */
export function upgradeOrder(cluster: ClusterRecord): Component[] {
  const installed = componentsOf(cluster);
  return [
    ...installed.filter((part) => part !== softServe),
    ...installed.filter((part) => part === softServe),
  ];
}

/** The version to go to: the one on offer, unless the cluster is ahead of it. Throws if the step is not allowed. */
export function nextVersion(component: Component, from: string, offered: string): string {
  const { name, title } = component;
  if (isDowngrade(from, offered, 'patch')) {
    if (!stepwise.includes(component)) return from;
    throw new PcloudError(
      'refused',
      `this would take ${title} from ${from} back to ${offered}, and it supports no downgrade`,
      `Nothing was changed. Install a newer pcloud, or stay there with --to ${name}=${from}.`,
    );
  }
  const [[major, minor = 0], [nextMajor, nextMinor = 0]] = [numbersOf(from), numbersOf(offered)];
  if (
    !stepwise.includes(component) ||
    (nextMajor === major ? nextMinor <= minor + 1 : nextMajor === major! + 1 && nextMinor === 0)
  )
    return offered;
  const between = `${from.startsWith('v') ? 'v' : ''}${major}.${minor + 1}`;
  throw new PcloudError(
    'refused',
    `this would take ${title} from ${from} to ${offered}, and it must not skip a minor version`,
    `Nothing was changed. First run \`pcloud upgrade --to ${name}=${between}.N\`, with the newest N that ${title} has released.`,
  );
}

export type Definition = KubeObject & {
  spec: { versions: { name: string }[] };
  status?: { storedVersions?: string[] };
};

/** The API server refuses a CRD that drops a version in which objects may still be stored. */
export function checkStoredVersions(title: string, next: Definition[], live: Definition[]): void {
  for (const { metadata, spec } of next) {
    const stored = live.find((each) => each.metadata.name === metadata.name)?.status?.storedVersions ?? [];
    const dropped = stored.find((version) => !spec.versions.some(({ name }) => name === version));
    if (!dropped) continue;
    const how = metadata.name.endsWith('.fluxcd.io')
      ? 'with `flux migrate`'
      : `as the upgrade notes of ${title} say`;
    throw new PcloudError(
      'refused',
      `the new ${title} drops ${dropped} of the CRD ${metadata.name}, in which the cluster may still store objects`,
      `Nothing was changed. Migrate them ${how}, then run the command again.`,
    );
  }
}
