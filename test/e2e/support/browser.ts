import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { quoteWords } from '../../../src/ssh/quote.ts';
import type { Lab } from '../../lab/harness.ts';
import { enter } from '../../lab/launch/namespaces.ts';
import { findProgram } from '../../lab/setup/prerequisites.js';

export function findChromium() {
  const program = process.env.CHROMIUM || findProgram('chromium') || findProgram('chromium-browser');
  if (program) return program;
  throw new Error('install first: chromium (package chromium), or name its program in CHROMIUM');
}

/** Headless Chromium inside the lab, where it has no route out. Playwright drives it over inherited pipes. */
export function openBrowser(lab: Lab, program = findChromium()) {
  const executablePath = join(lab.paths.work, 'chromium');
  const argv = enter(readFileSync(lab.paths.pidFile, 'utf8'), lab.paths.work, [program], false);
  writeFileSync(executablePath, `#!/bin/sh\nexec ${quoteWords(argv)} "$@"\n`, { mode: 0o755 });
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}
