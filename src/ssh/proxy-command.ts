import { spawn } from 'node:child_process';
import { Duplex } from 'node:stream';

/** A ProxyCommand of ~/.ssh/config as a stream. As under ssh, its errors go to the terminal. */
export function dialByCommand(command: string): Duplex {
  const proxy = spawn('/bin/sh', ['-c', `exec ${command}`], { stdio: ['pipe', 'pipe', 'inherit'] });
  return Duplex.from({ readable: proxy.stdout, writable: proxy.stdin }).once('close', () => proxy.kill());
}
