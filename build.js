// One bundle split by command: a command loads only the libraries that it uses.
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { bundleOptions } from './bundle-options.js';
import { noticesOf } from './notices.js';

const outdir = join(import.meta.dirname, 'dist');
rmSync(outdir, { recursive: true, force: true });
const program = build({
  ...bundleOptions,
  absWorkingDir: import.meta.dirname,
  entryPoints: ['src/main.ts'],
  outdir,
  splitting: true,
  minifyWhitespace: true,
  minifySyntax: true,
  metafile: true,
});
// The page of `pcloud ui`, which no command imports.
const page = build({
  absWorkingDir: import.meta.dirname,
  entryPoints: ['index.html', 'icon.svg', 'main.tsx', 'style.css'].map((file) => `src/web/page/${file}`),
  outdir: join(outdir, 'page'),
  bundle: true,
  minify: true,
  metafile: true,
  format: 'esm',
  target: 'es2023',
  loader: { '.html': 'copy', '.svg': 'copy' },
  logLevel: 'warning',
});
const inputs = (await Promise.all([program, page])).flatMap(({ metafile }) => Object.keys(metafile.inputs));
writeFileSync(join(outdir, 'NOTICES.txt'), noticesOf(inputs));
