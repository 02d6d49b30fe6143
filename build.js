// One bundle split by command: a command loads only the libraries that it uses.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';

const outdir = join(import.meta.dirname, 'dist');
rmSync(outdir, { recursive: true, force: true });
const program = build({
  absWorkingDir: import.meta.dirname,
  entryPoints: ['src/main.ts'],
  outdir,
  bundle: true,
  splitting: true,
  minifyWhitespace: true,
  minifySyntax: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  external: ['*.node', 'cpu-features'],
  // The CommonJS libraries in the bundle expect these three.
  banner: {
    js: `import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);`,
  },
  define: { __dirname: 'import.meta.dirname', __filename: 'import.meta.filename' },
  logLevel: 'warning',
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
