// npm test [-- VITEST ARGUMENTS...]
import { delimiter } from 'node:path';
import { prepare } from './setup/prepare.js';

process.env.PATH = [await prepare(), process.env.PATH].join(delimiter);
// Most of a run is the lab's Go programs, so this trades memory for processor time.
process.env.GOGC ??= '400';

const { parseCLI, startVitest } = await import('vitest/node');
const { filter, options } = parseCLI(['vitest', 'run', ...process.argv.slice(2)]);
const vitest = await startVitest('test', filter, options);
await vitest.close();

const files = vitest.state.getTestModules();
const count = (state) => files.flatMap((file) => [...file.children.allTests(state)]).length;
// A file that does not load, a failed hook and a stray rejection each count as a failure.
const brokenGroups = files
  .flatMap((file) => [file, ...file.children.allSuites()])
  .filter((group) => group.errors().length > 0);
const failed = count('failed') + brokenGroups.length + vitest.state.getUnhandledErrors().length;
process.stdout.write(`${count('passed')} passed, ${failed} failed\n`, () => process.exit());
