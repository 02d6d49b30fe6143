import { cpus } from 'node:os';
import type { Sample } from './scenarios.ts';

export function summarise(samples: Sample[]) {
  return [...new Set(samples.map(({ job }) => job))].map((job) => {
    const secondsOf = (side: Sample['side']) =>
      samples
        .filter((sample) => sample.job === job && sample.side === side)
        .map(({ seconds }) => round(seconds));
    const all = { stock: secondsOf('stock'), pcloud: secondsOf('pcloud') };
    const [stock, pcloud] = [median(all.stock), median(all.pcloud)];
    return { job, stock, pcloud, ratio: round(stock / pcloud), samples: all };
  });
}

export function printReport(results: ReturnType<typeof summarise>, json: boolean) {
  if (json)
    return console.log(JSON.stringify({ cores: cpus().length, node: process.version, results }, null, 2));
  console.log('Median seconds:');
  console.table(
    Object.fromEntries(results.map(({ job, stock, pcloud, ratio }) => [job, { stock, pcloud, ratio }])),
  );
}

function median(values: number[]) {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return round((sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2);
}

function round(value: number) {
  return Math.round(value * 100) / 100;
}
