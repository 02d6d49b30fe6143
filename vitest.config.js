import { defineConfig } from 'vitest/config';
import { testsEverything } from './test/e2e/support/everything.ts';
import { SharedLabsLast } from './test/lab/sequencer.js';

export default defineConfig({
  test: {
    sequence: { sequencer: SharedLabsLast },
    projects: [
      {
        test: {
          name: 'unit',
          include: ['test/**/*.test.ts'],
          exclude: ['test/e2e/**'],
          maxWorkers: 2,
          testTimeout: 60_000,
          hookTimeout: 60_000,
        },
      },
      {
        test: {
          name: 'e2e',
          include: ['test/e2e/**/*.test.ts'],
          // Every other file uses the stand-ins that these two test.
          exclude: testsEverything ? [] : ['test/e2e/lab.test.ts', 'test/e2e/lab-hosts.test.ts'],
          globalSetup: 'test/lab/shared-lab.ts',
          setupFiles: ['test/lab/end-with-vitest.ts', 'test/lab/give-back-lab.ts'],
          // One file's waits leave room for another's work.
          maxWorkers: process.env.LAB_ATTACH ? 1 : 2,
          sequence: { groupOrder: 1 },
          testTimeout: 300_000,
          hookTimeout: 300_000,
          expect: { poll: { timeout: 60_000, interval: 250 } },
        },
      },
    ],
  },
});
