import { Machines } from '../ssh/machines.ts';
import type { Job } from './job.ts';
import { askPassphrase } from './operator.ts';

// A job is copied to narrow its signal, and the copies share `defer`.
const opened = new WeakMap<Job['defer'], Machines>();

/** The job's SSH connections to machines, which end with it. */
export function machinesFor(job: Job): Machines {
  const known = opened.get(job.defer);
  if (known) return known;
  const { ask } = job;
  const machines = new Machines({
    pin: !job.dryRun,
    askSecret: ask && ((question) => ask(question, { secret: true })),
    askPassphrase: (path) => askPassphrase(job, path),
    note: job.note,
  });
  opened.set(job.defer, machines);
  job.defer(() => machines.close());
  return machines;
}
