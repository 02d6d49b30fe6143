import { PcloudError } from '../model/errors.ts';
import { INSTALL_HELM, runHelm } from './run-helm.ts';

export interface HelmProgram {
  version: string;
  major: number;
}

/** The first that pulls from OCI registries without a switch. */
const OLDEST_HELM_3_MINOR = 8;

let found: Promise<HelmProgram> | undefined;

export function findHelm(): Promise<HelmProgram> {
  found ??= runHelm({ action: 'run helm', hint: INSTALL_HELM, args: ['version', '--short'] }).then(
    supportedHelm,
  );
  return found;
}

export function supportedHelm(versionOutput: string): HelmProgram {
  const [version = versionOutput.trim(), major, minor] = /(\d+)\.(\d+)(\.\d+)?/.exec(versionOutput) ?? [];
  if (version === '4.2.1') {
    throw new PcloudError(
      'missing-program',
      "helm 4.2.1 hangs while it cleans up a chart's hooks",
      'Install Helm 4.2.2 or later.',
    );
  }
  if (major === '4' || (major === '3' && Number(minor) >= OLDEST_HELM_3_MINOR)) {
    return { version, major: Number(major) };
  }
  throw new PcloudError('missing-program', `helm ${version} is not supported`, INSTALL_HELM);
}
