import { channel } from 'node:diagnostics_channel';
import { hasCode, PcloudError } from '../model/errors.ts';
import type { Step, StepContext, StepEvent } from './step.ts';

const effects = channel('pcloud:effect');

export interface RunOptions {
  signal: AbortSignal;
  onStep: (event: StepEvent) => void;
}

/** Runs each step as soon as it has what it needs. The first failure stops the others and is thrown. */
export async function runSteps(steps: Step[], { signal: outer, onStep }: RunOptions): Promise<void> {
  const failure = new AbortController();
  const signal = AbortSignal.any([outer, failure.signal]);
  const runs = new Map<Step, Promise<void>>();
  const unfinished = new Map<Step, string | undefined>();

  async function run(step: Step): Promise<void> {
    await Promise.all((step.needs ?? []).filter((need) => steps.includes(need)).map(start));
    if (signal.aborted) return;
    const { title } = step;
    const startedAt = performance.now();
    const end = (outcome: 'done' | 'failed' | 'stopped'): void =>
      onStep({ type: 'ended', title, outcome, milliseconds: performance.now() - startedAt });
    const onStatus = (status: string): void => {
      if (signal.aborted || !unfinished.has(step) || unfinished.get(step) === status) return;
      unfinished.set(step, status);
      onStep({ type: 'status', title, status });
    };
    unfinished.set(step, undefined);
    onStep({ type: 'started', title });
    try {
      await step.run({ signal, onStatus, effect });
      unfinished.delete(step);
      end('done');
    } catch (error) {
      end(signal.aborted || hasCode(error, 'lost-race') ? 'stopped' : 'failed');
      failure.abort(error);
    }
  }

  function start(step: Step): Promise<void> {
    if (!runs.has(step)) runs.set(step, run(step));
    return runs.get(step)!;
  }

  onStep({ type: 'planned', titles: steps.map((step) => step.title) });
  await Promise.all(steps.map(start));
  if (signal.aborted) throw explained(signal.reason, unfinished);
}

const effect: StepContext['effect'] = async (name, act) => {
  effects.publish({ name, moment: 'before' });
  const result = await act();
  effects.publish({ name, moment: 'after' });
  return result;
};

function explained(reason: unknown, unfinished: Map<Step, string | undefined>): unknown {
  if (!hasCode(reason, 'timeout')) return reason;
  const lines = [...unfinished].map(([{ title }, status]) => (status ? `${title}: ${status}` : title));
  return new PcloudError('timeout', [reason.message, ...lines].join('\n'), reason.hint);
}
