// npm runs this before it packs pcloud, also in its own clone of a git URL, where no package is installed yet.
import { execFileSync } from 'node:child_process';
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';

const folder = import.meta.dirname;
const { env } = process;

// For a git URL, npm first runs a second `npm install` in the clone, and this script once more after that.
if (!env._PACOTE_NO_PREPARE_) {
  undoLinkToClone();
  if (!existsSync(join(folder, 'node_modules/esbuild'))) installPackages();
  await import('./build.js');
}

/**
 * That second install inherits `--global`. So it installs no packages, and replaces the folder that pcloud is
 * about to be unpacked into with a link to the clone, which npm then deletes.
 */
function undoLinkToClone() {
  const target = join(env.npm_config_global_prefix, 'lib/node_modules/pcloud');
  const leadsHere =
    existsSync(target) && lstatSync(target).isSymbolicLink() && realpathSync(target) === folder;
  // A link to a checkout is what `npm link` is for.
  if (!leadsHere || !folder.startsWith(realpathSync(env.npm_config_cache))) return;
  unlinkSync(target);
  mkdirSync(target);
}

function installPackages() {
  const here = ['--prefix', folder, '--global=false', '--location=project'];
  const args = ['ci', ...here, '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'];
  // `npm pack` prints only the tarball's name on standard output.
  execFileSync(process.execPath, [env.npm_execpath, ...args], { cwd: folder, stdio: ['ignore', 2, 2] });
}
