import { createHash } from 'node:crypto';
import { readFileSync, readlinkSync } from 'node:fs';
import { hostname, networkInterfaces } from 'node:os';

/** Equal only for processes to which a process ID means the same. Host names repeat, so one is not enough. */
export function processSpace(): string {
  const marks =
    process.platform === 'linux'
      ? [readFileSync('/proc/sys/kernel/random/boot_id', 'utf8'), readlinkSync('/proc/self/ns/pid')]
      : Object.values(networkInterfaces()).flatMap((addresses) => addresses?.[0]?.mac ?? []);
  return createHash('sha256')
    .update([hostname(), ...marks].join())
    .digest('hex');
}

export function isProcessGone(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}
