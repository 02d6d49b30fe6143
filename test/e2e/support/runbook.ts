import { readFileSync } from 'node:fs';
import type { Lab, RunOptions } from '../../lab/harness.ts';

interface RunbookOptions extends RunOptions {
  /** Only the blocks under this heading and its subheadings. */
  section?: string;
  /** The page's example values, each with the text that takes its place. */
  replace?: Record<string, string>;
}

/**
 * Runs the `sh` blocks of docs/runbooks/PAGE.md as one script that stops at the first failure.
 * A command that a lab cannot run goes in a block of another language, such as `text`.
 */
export function tryRunbook(
  lab: Lab,
  page: string,
  { section, replace = {}, ...options }: RunbookOptions = {},
) {
  let script = blocksOf(page, section).join('');
  for (const [example, value] of Object.entries(replace)) {
    if (!script.includes(example)) throw new Error(`the runbook ${page} has no "${example}" to replace`);
    script = script.replaceAll(example, () => value);
  }
  return lab.run(['bash', '-euo', 'pipefail', '-c', script], options);
}

/** The standard output of a runbook that has to succeed. */
export async function runRunbook(lab: Lab, page: string, options?: RunbookOptions): Promise<string> {
  const { stdout, stderr, exitCode } = await tryRunbook(lab, page, options);
  if (exitCode !== 0) throw new Error(`the runbook ${page} ended with ${exitCode}:\n${stdout}\n${stderr}`);
  return stdout;
}

function blocksOf(page: string, section?: string): string[] {
  const text = readFileSync(new URL(`../../../docs/runbooks/${page}.md`, import.meta.url), 'utf8');
  const parts = text.matchAll(/^```(?<language>\w*)\n(?<code>[^]*?)^```$|^(?<marks>#+) (?<title>.*)$/gm);
  const blocks: string[] = [];
  let depth = section === undefined ? 0 : undefined;
  for (const { language, code, marks, title } of [...parts].map(({ groups }) => groups!)) {
    if (marks && depth !== undefined && marks.length <= depth) break;
    if (marks && title === section) depth = marks.length;
    if (language === 'sh' && depth !== undefined) blocks.push(code!);
  }
  if (blocks.length === 0)
    throw new Error(`the runbook ${page} has no commands under ${section ?? 'its title'}`);
  return blocks;
}
