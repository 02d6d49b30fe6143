import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { commandRunBy } from '../cli/commands.ts';

const docs = readdirSync('docs', { recursive: true, encoding: 'utf8' }).map((path) => join('docs', path));
const pages = [...readdirSync('.'), ...docs].filter((path) => path.endsWith('.md'));

const codeBlock = /^```(\w*)\n([^]*?)^```$/gm;
const proseOf = (page: string) => readFileSync(page, 'utf8').replace(codeBlock, '');

function linksOf(page: string) {
  return [...proseOf(page).matchAll(/\]\((?!\w+:)([^#)]*)(?:#([^)]*))?\)/g)].map(([link, path, anchor]) => ({
    link: `${page}: ${link}`,
    file: path ? join(dirname(page), path) : page,
    anchor,
  }));
}

/** As GitHub makes them. */
function anchorsOf(page: string) {
  return [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title!
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

test('every relative link leads to a file, and to a heading if it names one', () => {
  const broken = pages
    .flatMap(linksOf)
    .filter(({ file, anchor }) => !existsSync(file) || (anchor && !anchorsOf(file).includes(anchor)));
  expect(broken.map(({ link }) => link)).toEqual([]);
});

test('the README or the index of runbooks leads to every page', () => {
  const listed = ['README.md', 'docs/runbooks/README.md'].flatMap(linksOf).map(({ file }) => file);
  expect(pages.filter((page) => page !== 'README.md' && !listed.includes(page))).toEqual([]);
});

test('every pcloud command in a block of shell parses', async () => {
  const lines = pages
    .flatMap((page) => [...readFileSync(page, 'utf8').matchAll(codeBlock)])
    .flatMap(([, kind, script]) => (kind === 'sh' ? script!.replaceAll('\\\n', '').split('\n') : []))
    .filter((line) => line.startsWith('pcloud '));
  expect(lines).not.toEqual([]);
  for (const line of new Set(lines)) await expect(commandRunBy(line), line).resolves.not.toBe('');
});
