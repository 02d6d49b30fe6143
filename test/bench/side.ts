import type { Lab } from '../lab/harness.ts';
import type { Sample, Trial } from './trial.ts';

/** One way to do each job. The commands that it returns are what gets timed. */
export interface Side {
  name: Sample['side'];
  prepare(lab: Lab): Promise<void>;
  bootstrap: string[];
  createEnvironment(name: string): string[];
  installApp(name: string, environment: string): string[];
  setMessage(name: string, environment: string, message: string): string[];
  /** A new environment with these apps. */
  apply(lab: Lab, environment: string, apps: string[]): string[];
  status: string[];
  /** These two are not timed, and need not wait. */
  addEnvironments(trial: Trial, from: number, to: number): Promise<unknown>;
  addApps(lab: Lab, environment: string, apps: string[]): Promise<unknown>;
  caCertificate(lab: Lab): Promise<string>;
}

export function numbered(prefix: string, to: number, from = 1) {
  return Array.from({ length: to - from + 1 }, (_, index) => `${prefix}${from + index}`);
}
