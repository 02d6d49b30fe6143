import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { text } from 'node:stream/consumers';
import type { LabPaths, LabSettings } from '../layout.ts';
import { hostPath, namespaceFlags } from '../setup/prerequisites.js';

/**
 * Starts the cluster in namespaces of its own, and returns the function that stops it.
 *
 * The cluster ends when its standard input closes, which the death of this process also causes. The
 * kernel then kills everything in the PID namespace, and the outer shell removes the folder. The inner
 * shell is there to reap orphans.
 */
export async function launchCluster(paths: LabPaths, settings: LabSettings, programs: string) {
  const cluster = [process.execPath, join(paths.bundles, 'cluster.mjs'), JSON.stringify(settings)];
  const unshare = ['unshare', ...namespaceFlags, 'sh', '-c', '"$@"; exit', 'lab', ...cluster];
  const keeper = spawn('sh', ['-c', '"$@"; rm -rf "$0"', paths.folder, ...unshare], {
    cwd: '/',
    env: { PATH: [programs, hostPath].join(delimiter), HOME: paths.home, GOGC: process.env.GOGC },
    detached: true,
  });
  const closed = once(keeper, 'close');
  const errors = text(keeper.stderr);
  const isUp = await Promise.race([once(keeper.stdout, 'data').then(() => true), closed.then(() => false)]);
  if (!isUp) throw new Error(`the lab did not start:\n${await errors}`);
  void errors.then((output) => process.stderr.write(output));
  writeFileSync(paths.pidFile, String(childOf(childOf(keeper.pid!)!)));
  return async () => {
    keeper.stdin.destroy();
    await closed;
  };
}

/**
 * The command line that runs `argv` in a lab. Only a child can join a PID namespace, so a parent stays
 * outside. That is nsenter, or on a terminal a shell, which Ctrl-C does not end ahead of the command.
 */
export function enter(pid: string, cwd: string, argv: string[], sharesTerminal: boolean): string[] {
  return [
    ...['nsenter', '--target', pid, '--user', '--mount', '--net', '--pid', '--preserve-credentials'],
    ...(sharesTerminal ? ['--no-fork', 'sh', '-c', 'trap : INT QUIT HUP; "$@"; exit', 'lab'] : []),
    ...['env', `--chdir=${cwd}`, `PWD=${cwd}`],
    ...argv,
  ];
}

export function childOf(pid: number): number | undefined {
  return parseInt(readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8')) || undefined;
}
