import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Lab } from '../../lab/harness.ts';

/** A home folder of its own, with no keys and no kubeconfig. */
export function otherMachine(lab: Lab, name: string) {
  const home = join(lab.paths.work, `home-of-${name}`);
  mkdirSync(join(home, '.ssh'), { recursive: true });
  writeFileSync(join(home, '.gitconfig'), `[user]\nname = ${name}\nemail = ${name}@example.test\n`);
  const env = {
    HOME: home,
    XDG_CONFIG_HOME: join(home, 'config'),
    XDG_CACHE_HOME: join(home, 'cache'),
    KUBECONFIG: join(home, 'kubeconfig'),
  };
  return { home, env, run: (...argv: string[]) => lab.run(argv, { env }) };
}
