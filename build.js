// One bundle split by command: a command loads only the libraries that it uses.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { bundleOptions } from './bundle-options.js';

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
});
// The page of `pcloud ui`, which no command imports.
const page = build({
  absWorkingDir: import.meta.dirname,
  entryPoints: ['index.html', 'icon.svg', 'main.tsx', 'style.css'].map((file) => `src/web/page/${file}`),
  outdir: join(outdir, 'page'),
  bundle: true,
  minify: true,
  format: 'esm',
  target: 'es2023',
  loader: { '.html': 'copy', '.svg': 'copy' },
  logLevel: 'warning',
});
await Promise.all([program, page]);
