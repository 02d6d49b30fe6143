import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { startLab, type Lab, type LabOptions, type RunOptions } from '../lab/harness.ts';
import { cpuSecondsSince, cpuSecondsUsed } from './cpu.ts';

export interface Sample {
  job: string;
  side: 'pcloud' | 'stock';
  seconds: number;
  /** Of a pcloud command: when its first push was accepted, its peak memory, and who used the cores meanwhile. */
  pushedAt?: number;
  megabytes?: number;
  cpu?: Record<string, number>;
}

/** Gathers the samples of one side in one lab. */
export class Trial {
  readonly samples: Sample[] = [];

  constructor(
    readonly side: Sample['side'],
    readonly lab: Lab,
  ) {}

  /** Gives the command's output, and throws if it ends with any other status. */
  async time(
    job: string,
    command: string[],
    { status = 0, ...options }: RunOptions & { status?: number } = {},
  ) {
    const probeFile = join(this.lab.paths.folder, 'probe.json');
    const isProbed = command[0] === 'pcloud';
    const probe = {
      NODE_OPTIONS: `--import=${new URL('inside/probe.js', import.meta.url)}`,
      PROBE: probeFile,
    };
    const before = cpuSecondsUsed(this.lab);
    const start = performance.now();
    const result = await this.lab.run(command, {
      ...options,
      env: { ...options.env, ...(isProbed && probe) },
    });
    const seconds = (performance.now() - start) / 1000;
    if (result.exitCode !== status)
      throw new Error(`${job} ended with ${result.exitCode}:\n${result.stderr}${result.stdout}`);
    const { ownCpu, ...seen } = isProbed
      ? JSON.parse(readFileSync(probeFile, 'utf8'))
      : { ownCpu: undefined };
    const cpu = isProbed ? { pcloud: ownCpu, ...cpuSecondsSince(this.lab, before) } : undefined;
    this.record({ job, seconds, ...seen, cpu });
    return result;
  }

  record(sample: Omit<Sample, 'side'>) {
    process.stderr.write(`  ${sample.job}: ${sample.seconds.toFixed(2)} s\n`);
    this.samples.push({ ...sample, side: this.side });
  }

  /** Runs a file of inside/ in the lab, where it can reach the cluster. */
  inside(file: string, ...args: string[]) {
    return this.lab.output([
      'node',
      '--import',
      import.meta.resolve('tsx'),
      join(import.meta.dirname, 'inside', file),
      ...args,
    ]);
  }

  expectNow(condition: string, ...objects: string[]) {
    return this.lab.output(['kubectl', 'wait', `--for=${condition}`, '--timeout=0', ...objects]);
  }
}

export async function inLab(
  side: Sample['side'],
  options: LabOptions,
  work: (trial: Trial) => Promise<void>,
) {
  const lab = await startLab(options);
  try {
    const trial = new Trial(side, lab);
    await work(trial);
    return trial.samples;
  } finally {
    await lab.stop();
  }
}
