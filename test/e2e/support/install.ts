import { cpSync, existsSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { checkout } from '../../lab/setup/checkout.js';

/** Installs the working tree as users do, under two prefixes in `folder`. Packages come from npm's cache alone. */
export async function installCopies(folder: string) {
  // Packing rebuilds dist/, which other tests are running.
  const source = await commitCopy(join(folder, 'source'));
  const env = { npm_config_offline: 'true', npm_config_audit: 'false', npm_config_update_notifier: 'false' };
  const npm = (cwd: string, ...args: string[]) => execa('npm', args, { cwd, env });
  const install = async (name: string, from: string) => {
    await npm(folder, 'install', '--global', '--offline', '--prefix', join(folder, name), from);
    return join(folder, name);
  };

  symlinkSync(join(checkout, 'node_modules'), join(source, 'node_modules'));
  const [tarball, git] = await Promise.all([
    npm(source, 'pack', '--silent').then(({ stdout }) => install('tarball', join(source, stdout))),
    install('git', `git+file://${source}`),
  ]);
  return { tarball, git };
}

export function filesIn(folder: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort();
}

async function commitCopy(copy: string) {
  const { stdout } = await execa({ cwd: checkout })`git ls-files -z --cached --others --exclude-standard`;
  for (const file of stdout.split('\0').filter((path) => path && existsSync(join(checkout, path))))
    cpSync(join(checkout, file), join(copy, file));
  const git = execa({ cwd: copy, env: { GIT_CONFIG_GLOBAL: '/dev/null' } });
  await git`git init --quiet`;
  await git`git add --all`;
  await git`git -c user.name=Test -c user.email=test@lab.test commit --quiet --message Copy`;
  return copy;
}
