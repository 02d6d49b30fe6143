import { parseArgs } from 'node:util';
import { pcloudSide } from './pcloud-side.ts';
import { printReport, summarise } from './report.ts';
import { scenarios } from './scenarios.ts';
import { stockSide } from './stock-side.ts';
import type { Sample } from './trial.ts';

const { values } = parseArgs({
  options: {
    json: { type: 'boolean', default: false },
    runs: { type: 'string', default: '1' },
    only: { type: 'string', default: Object.keys(scenarios).join(',') },
  },
});
const chosen = values.only.split(',');
const runs = Number(values.runs);
if (!(runs >= 1) || !chosen.every((name) => name in scenarios)) {
  throw new Error(`--runs takes a number, and --only some of ${Object.keys(scenarios).join(',')}`);
}

const samples: Sample[] = [];
for (const name of chosen) {
  for (let run = 1; run <= runs; run++) {
    // Taking turns to go first keeps a drift in the machine's speed out of the ratio.
    for (const side of run % 2 ? [stockSide, pcloudSide] : [pcloudSide, stockSide]) {
      process.stderr.write(`${name}, run ${run} of ${runs}: ${side.name}\n`);
      samples.push(...(await scenarios[name](side)));
    }
  }
}
printReport(summarise(samples), values.json);
