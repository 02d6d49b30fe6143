import { basename } from 'node:path';
import type { Cluster } from '../cluster/main.ts';
import type { PodWorker } from '../node/pod.ts';

/** One start of a container. `signal` asks it to stop, and `log` is its output. */
export interface Launch extends Cluster {
  worker: PodWorker;
  container: any;
  securityContext: any;
  /** An init container, or part of a Job. */
  isTask: boolean;
  env: Record<string, string>;
  command: string[];
  args: string[];
}

export interface Image {
  /** Resolves to the exit code; nothing means 0, and a rejection 1. */
  run(launch: Launch): Promise<number | void>;
  /** Rejects if the probe fails. Without this, every probe passes. */
  probe?(launch: Launch, probe: any): Promise<void>;
  /** Runs as a process, in a network namespace. */
  isProcess?: boolean;
  /** Its programs, besides the usual tools and any that it is named after. */
  commands?: string[];
  user?: number;
}

const usualTools = 'sh bash env true false sleep echo cat cp chown chmod mkdir'.split(' ');

/** Of an image that the lab knows nothing about, only a bare one-off pod can name a missing command. */
export function hasCommand(image: Image, { command, container, worker }: Launch): boolean {
  if (command.length === 0) return true;
  const program = basename(command[0]!);
  const { spec, metadata } = worker.pod;
  if (!image.commands && (spec.restartPolicy !== 'Never' || metadata.ownerReferences)) return true;
  return [...usualTools, ...(image.commands ?? []), imageName(container.image)].includes(program);
}

function imageName(reference: string): string {
  return basename(reference).replace(/[:@].*/, '');
}
