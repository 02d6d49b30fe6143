import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';

const PIECES = [
  ...'no On y ~ null 0123 1e3 e5 1_000 0x1f 1:30 2024-01-01 .inf 10Gi a b/c --- ... é 😀'.split(' '),
  ...': # - ? * & ! | > % @ ` " \' \\ { } [ ] , = $'.split(' '),
  ...' \n\n\r\t\0\x1b\x7f\xa0\u2028\u2029\ufeff',
];

export const awkwardText = fc.array(fc.constantFrom(...PIECES), { maxLength: 4 }).map((all) => all.join(''));

/** Runs a program in a new folder that holds `files`, and gives its output. */
export function runWith(files, [program, ...args], env = {}) {
  const cwd = mkdtempSync(join(tmpdir(), 'pcloud-formats-'));
  try {
    for (const [name, text] of Object.entries<string>(files)) writeFileSync(join(cwd, name), text);
    return execFileSync(program, args, {
      cwd,
      env: { ...process.env, ...env },
      encoding: 'utf8',
      stdio: 'pipe',
    });
  } finally {
    rmSync(cwd, { recursive: true });
  }
}
