import { environmentUnit, platformRoot } from '../../model/flux-objects.ts';
import { originalsFolder } from '../generated-files.ts';

/** The Kustomizations that must have seen a commit to these files of the platform repo for it to be live. */
export function unitsApplying(paths: string[]): string[] {
  const isRecord = (path: string): boolean =>
    path.startsWith(`${originalsFolder}/`) || /^(access|environments\/[^/]+\/environment)\.yaml$/.test(path);
  const units = paths
    .filter((path) => !isRecord(path))
    .map((path) => /^environments\/([^/]+)\/manifests\//.exec(path)?.[1])
    .map((environment) => (environment ? environmentUnit(environment) : platformRoot).name);
  return [...new Set(units)];
}
