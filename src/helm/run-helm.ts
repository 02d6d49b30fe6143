import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { PcloudError } from '../model/errors.ts';

interface HelmCall {
  /** Completes "cannot …" in an error. */
  action: string;
  hint: string;
  args: string[];
  input?: string;
  env?: Record<string, string>;
  signal?: AbortSignal;
}

export const INSTALL_HELM =
  'Install a current Helm 3 or 4 (https://helm.sh/docs/intro/install/) on your PATH.';

// Helm must not outlive a pcloud that was killed outright, or it would race the next run. The shell
// becomes Helm, and leaves behind a reader that stops Helm if our end of descriptor 3 closes unannounced.
const TETHERED_HELM = '(read -r _ <&3 || kill -TERM $$) >/dev/null 2>&1 & exec helm "$@" 3<&-';
const COMMAND_NOT_FOUND = 127;

/** These would send Helm to another cluster or store than ours, or make it print values. */
const OVERRIDES = /^HELM_(KUBE|NAMESPACE$|DRIVER|DEBUG$)/;

/** Returns Helm's output. On abort Helm is interrupted and awaited, so that it can record where it stopped. */
export async function runHelm({ action, hint, args, input, env, signal }: HelmCall): Promise<string> {
  signal?.throwIfAborted();
  const inherited = Object.entries(process.env).filter(([name]) => !OVERRIDES.test(name));
  const helm = spawn('/bin/sh', ['-c', TETHERED_HELM, 'helm', ...args], {
    env: { ...Object.fromEntries(inherited), ...env },
    stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
  });
  const interrupt = (): boolean => helm.kill('SIGINT');
  signal?.addEventListener('abort', interrupt);
  // A Helm that exits early closes its pipes; its exit status tells why.
  const tether = (helm.stdio[3] as Writable).on('error', () => {});
  helm.stdin.on('error', () => {}).end(input);
  const [stdout, stderr] = await Promise.all([text(helm.stdout), text(helm.stderr), once(helm, 'exit')]);
  tether.end('\n');
  signal?.removeEventListener('abort', interrupt);
  signal?.throwIfAborted();
  if (helm.exitCode === 0) return stdout;
  if (helm.exitCode === COMMAND_NOT_FOUND) {
    throw new PcloudError('missing-program', 'helm is not installed', INSTALL_HELM);
  }
  const reason =
    stderr.replace(/^.*?^Error: /ms, '').trim() || `helm ended with ${helm.signalCode ?? helm.exitCode}`;
  throw new PcloudError('program-failed', `cannot ${action}: ${reason}`, hint);
}
