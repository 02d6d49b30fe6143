import { execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { closeSync, existsSync, mkdirSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

const cacheFolder = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'pcloud-lab');

export class SetupError extends Error {}

export function digest(...inputs) {
  return createHash('sha256').update(inputs.join('\0')).digest('hex').slice(0, 12);
}

/** The folder that `fill` makes from `inputs`. It runs once, however many runs ask at the same time. */
export function cached(name, inputs, fill) {
  const key = `${name}-${digest(...inputs)}`;
  const folder = join(cacheFolder, key);
  const marker = join(folder, '.complete');
  exclusively(key, () => {
    if (existsSync(marker)) return;
    rmSync(folder, { recursive: true, force: true });
    fill(folder);
    writeFileSync(marker, '');
  });
  return folder;
}

/** The kernel holds the lock for as long as the file is open, so a killed run leaves none. */
export function exclusively(name, action) {
  mkdirSync(cacheFolder, { recursive: true });
  const lock = openSync(join(cacheFolder, `${name}.lock`), 'w');
  try {
    execFileSync('flock', ['3'], { stdio: ['ignore', 'ignore', 'inherit', lock] });
    action();
  } finally {
    closeSync(lock);
  }
}

/** The step ends if this process is killed. */
export function runStep(title, argv, options = {}) {
  process.stderr.write(`lab: ${title}\n`);
  const { status } = spawnSync('setpriv', ['--pdeathsig', 'KILL', ...argv], {
    stdio: ['ignore', 2, 2],
    ...options,
  });
  if (status !== 0) throw new SetupError(`${title} failed`);
}
