import { execFile, type ExecFileException } from 'node:child_process';
import { promisify } from 'node:util';
import { PcloudError } from '../model/errors.ts';

const OLDEST_MINOR = 8;
const INSTALL_FLUX = `Install flux 2.${OLDEST_MINOR} or a later 2.x (https://fluxcd.io/flux/installation/) on your PATH.`;

let found: Promise<{ version: string }> | undefined;

export function findFlux(): Promise<{ version: string }> {
  found ??= runFlux(['--version']).then(supportedFlux);
  return found;
}

export function supportedFlux(versionOutput: string): { version: string } {
  const [version = versionOutput.trim(), major, minor] = /(\d+)\.(\d+)\.\d+/.exec(versionOutput) ?? [];
  if (major === '2' && Number(minor) >= OLDEST_MINOR) return { version };
  throw new PcloudError('missing-program', `flux ${version} is not supported`, INSTALL_FLUX);
}

/** The manifests built into the flux program, as YAML. Needs no cluster and no network. */
export function exportFlux(): Promise<string> {
  return runFlux([
    'install',
    '--export',
    // FLUX_SYSTEM_NAMESPACE would change the default.
    '--namespace=flux-system',
    '--components=source-controller,kustomize-controller,helm-controller',
  ]);
}

async function runFlux(args: string[]): Promise<string> {
  try {
    return (await promisify(execFile)('flux', args, { maxBuffer: Infinity })).stdout;
  } catch (error) {
    const { code, message } = error as ExecFileException;
    if (code === 'ENOENT') throw new PcloudError('missing-program', 'flux is not installed', INSTALL_FLUX);
    throw new PcloudError('program-failed', message.trim(), INSTALL_FLUX);
  }
}
