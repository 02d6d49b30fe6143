export interface StepContext {
  signal: AbortSignal;
  /** Says what the step is waiting for. The last status explains a time-out. */
  onStatus: (status: string) => void;
  /** Every change to the outside world goes through here, so that it can be observed. */
  effect: <T>(name: string, act: () => Promise<T>) => Promise<T>;
}

/** Looks at the world before it changes it, so running it again is safe. */
export interface Step {
  title: string;
  /** Starts once these have finished. One that is not part of the run counts as finished. */
  needs?: Step[];
  run(context: StepContext): Promise<unknown>;
}

export type StepEvent =
  | { type: 'planned'; titles: string[] }
  | { type: 'started'; title: string }
  | { type: 'status'; title: string; status: string }
  | { type: 'ended'; title: string; outcome: 'done' | 'failed' | 'stopped'; milliseconds: number };
