import type { RunOptions } from '../steps/run-steps.ts';
import type { Session } from './session.ts';

export interface Confirmation {
  question: string;
  /** What would change. */
  preview?: string;
  /** For what cannot be undone: the name that the user must give. */
  name?: string;
}

/** What the first cluster of a fleet knows of the member that a job acts on. */
export interface MemberTarget {
  name: string;
  /** On the first cluster, whose git connection the member's sessions share. */
  hub: Session;
  /** Undefined until the member has been reached once. */
  id?: string;
  running: boolean;
}

/** What a front end gives a workflow: the target, the mode, and the ways to reach the user. */
export interface Job extends RunOptions {
  kubeconfig?: string;
  context?: string;
  /** Set by `--cluster`. `kubeconfig` and `context` then lead to that member. */
  member?: MemberTarget;
  dryRun: boolean;
  wait: boolean;
  /** Throws if the user declines, or cannot be asked. */
  confirm: (confirmation: Confirmation) => Promise<void>;
  /** If set, sees each plan that changes something before it is performed, in place of `confirm`. Throws to decline. */
  review?: (plan: { preview: string; question?: string }) => Promise<void>;
  /** Undefined when there is no terminal to ask on. */
  ask?: (question: string, options: { secret: boolean }) => Promise<string>;
  /** Tells the user something that is not the result. */
  note: (text: string) => void;
  /** Registers a clean-up for the end of the job. */
  defer: (cleanUp: () => unknown) => void;
}
