import { spawn } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { cacheFolder } from '../../store/folders.ts';
import type { AppNames } from '../../workflows/app-names.ts';
import { runJob } from '../run-job.ts';

export interface Target {
  kubeconfig?: string;
  context?: string;
  cluster?: string;
}

export const refreshCommand = '__refresh-names';
const freshMs = 10_000;
const file = cacheFolder('completion.json');

/**
 * Tab must not wait for the network, so it gets the names of last time while another process asks again. Only the
 * first Tab for a cluster, or after a change made from this machine, asks and waits.
 */
export async function knownNames({ kubeconfig, context, cluster }: Target): Promise<AppNames> {
  const target = { kubeconfig, context, cluster };
  const last = lastAnswer();
  if (last?.key !== keyOf(target)) return refreshNames(target);
  if (Date.now() - last.time > freshMs) {
    remember(target, last.names);
    const flags = Object.entries(target).flatMap(([flag, value]) => (value ? `--${flag}=${value}` : []));
    spawn(process.execPath, [process.argv[1]!, refreshCommand, ...flags], {
      detached: true,
      stdio: 'ignore',
    }).unref();
  }
  return last.names;
}

export async function refreshNames(target: Target): Promise<AppNames> {
  const { appNames } = await import('../../workflows/app-names.ts');
  // A dry run pins no host key behind the user's back.
  const names = await runJob({ ...target, timeout: '2s', quiet: true, dryRun: true }, appNames).catch(
    () => ({}),
  );
  remember(target, names);
  return names;
}

export function forgetNames(): void {
  try {
    rmSync(file, { force: true });
  } catch {
    // A read-only cache must not fail the command that has just succeeded.
  }
}

function lastAnswer(): { key: string; time: number; names: AppNames } | undefined {
  try {
    return JSON.parse(readFileSync(file, 'utf8')) as ReturnType<typeof lastAnswer>;
  } catch {
    return undefined;
  }
}

function remember(target: Target, names: AppNames): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(file, JSON.stringify({ key: keyOf(target), time: Date.now(), names }), { mode: 0o600 });
}

function keyOf({ kubeconfig = process.env.KUBECONFIG, context, cluster }: Target): string {
  return JSON.stringify([kubeconfig, context, cluster]);
}
