import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { bundleOptions } from '../../../bundle-options.js';
import { stringify } from 'yaml';
import { addressPool, domain, ingressIp, type LabPaths } from '../layout.ts';

/** Writes what a user finds in a new lab. */
export function furnish(paths: LabPaths) {
  for (const folder of [paths.home, paths.work, paths.logs, paths.volumes, paths.state]) mkdirSync(folder);
  const settings = { name: 'lab', addressPool, ingressIp, domain, chartsDir: paths.charts };
  writeFileSync(join(paths.work, 'pcloud.yaml'), stringify(settings));
  writeFileSync(join(paths.home, '.gitconfig'), `[user]\n\tname = Lab\n\temail = lab@${domain}\n`);
}

/** Bundled programs start fast, and a running lab does not depend on the checkout. */
export async function bundlePrograms(paths: LabPaths) {
  cpSync(join(import.meta.dirname, '../hosts/programs'), join(paths.bundles, 'host-programs'), {
    recursive: true,
  });
  await build({
    ...bundleOptions,
    absWorkingDir: join(import.meta.dirname, '..'),
    entryPoints: { cluster: 'cluster/main.ts', 'soft-serve': 'soft-serve/main.ts' },
    outdir: paths.bundles,
    outExtension: { '.js': '.mjs' },
    logLevel: 'error',
  });
}
