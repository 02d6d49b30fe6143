import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** The licence of each library that esbuild took a file from. `inputs` are paths from the project's folder. */
export function noticesOf(inputs) {
  const packages = inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []);
  const notices = [...new Set(packages)].map((path) => noticeOf(join(import.meta.dirname, path)));
  return ['pcloud contains these libraries.\n', ...new Set(notices.sort())].join(`\n${'-'.repeat(80)}\n`);
}

function noticeOf(folder) {
  const read = (file) => readFileSync(join(folder, file), 'utf8');
  const { name, version, license, author } = JSON.parse(read('package.json'));
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|notice|copying)/i.test(file))
    .map(read);
  // A few packages are published without their licence's text.
  const heading = [`${name} ${version}`, license, author?.name ?? author].filter(Boolean).join(', ');
  return [`${heading}\n`, ...texts].join('\n');
}
